//! Runs an executable for a target, natively or under an emulator.
