;;; tri-mode.el --- Highlights Tri, and tells Eglot of its server  -*- lexical-binding: t -*-

;;; Code:

(defconst tri-keywords
  (append (split-string "as const enum extern fn impl in inout let mod mut pub struct trait type use where")
          (split-string "break continue else for if loop match return while true false")))

(defconst tri-font-lock-keywords
  `(("#\\[[^]\n]*\\]" . font-lock-preprocessor-face)
    (,(regexp-opt tri-keywords 'symbols) . font-lock-keyword-face)
    ("\\_<\\(dyn\\) +[[:alpha:]]" 1 font-lock-keyword-face)
    ("^ *\\(requires\\|ensures\\) +[^= ]" 1 font-lock-keyword-face)
    ("\\_<fn +\\(\\(?:\\w\\|_\\)+\\)" 1 font-lock-function-name-face)
    ("\\_<\\(?:self\\|crate\\|[A-Z][A-Z0-9_]+\\)\\_>" . font-lock-constant-face)
    ("\\_<\\(?:[iu]\\(?:8\\|16\\|32\\|64\\)\\|f64\\|bool\\|char\\|[[:upper:]]\\w*\\)\\_>" . font-lock-type-face)))

(defvar tri-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (operator (string-to-list "+-%&|^!<>='"))
      (modify-syntax-entry operator "." table))
    (modify-syntax-entry ?/ ". 124b" table)
    (modify-syntax-entry ?* ". 23n" table)
    (modify-syntax-entry ?\n "> b" table)
    table))

(defun tri--mark-literals (start end)
  "Mark the characters and raw strings between START and END.
A quote alone does not tell, since it also starts a label."
  (goto-char start)
  (while (re-search-forward "'\\(?:[^'\\]\\|\\\\.[^'\n]*\\)'\\|\\_<b?r\\(#*\\)\"" end t)
    (let ((first (match-beginning 0))
          (after (match-end 0))
          (hashes (match-string 1))
          (fence (string-to-syntax "|")))
      (if (nth 8 (save-excursion (syntax-ppss first)))
          (goto-char (1+ first))
        (when hashes
          (setq after (search-forward (concat "\"" hashes) nil 'move)))
        (put-text-property first (1+ first) 'syntax-table fence)
        (when after
          (put-text-property (1- after) after 'syntax-table fence)
          (put-text-property first after 'syntax-multiline t))
        (goto-char (min (point) end))))))

;;;###autoload
(define-derived-mode tri-mode prog-mode "Tri"
  "Major mode for Tri."
  (setq-local comment-start "// ")
  (setq-local indent-tabs-mode nil)
  (setq-local font-lock-defaults '(tri-font-lock-keywords))
  (setq-local syntax-propertize-function #'tri--mark-literals)
  (add-hook 'syntax-propertize-extend-region-functions #'syntax-propertize-multiline t t))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.tri\\'" . tri-mode))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(tri-mode "trimaran" "lsp")))

(provide 'tri-mode)

;;; tri-mode.el ends here
