//! A content-addressed store of build artifacts.
