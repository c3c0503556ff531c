;;; shiftlint.el --- The shiftlint language server  -*- lexical-binding: t -*-

;;; Commentary:

;; Put this file on `load-path' and add (require 'shiftlint) to your init file.
;;
;; With lsp-mode, shiftlint then starts beside clangd or rust-analyzer.
;; Eglot runs one server for a buffer: `M-x shiftlint-eglot' makes it this one.

;;; Code:

(defgroup shiftlint nil
  "Finds digit-count and varint-size loops."
  :group 'tools)

(defcustom shiftlint-command '("shiftlint" "lsp")
  "The command that starts the server."
  :type '(repeat string))

(defconst shiftlint-modes '(c-mode c-ts-mode c++-mode c++-ts-mode rust-mode rust-ts-mode))

(defvar eglot-server-programs)

;;;###autoload
(defun shiftlint-eglot ()
  "Start Eglot with shiftlint for the current project."
  (interactive)
  (require 'eglot)
  (let ((eglot-server-programs (list (cons shiftlint-modes shiftlint-command))))
    (call-interactively 'eglot)))

(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :server-id 'shiftlint
                    :new-connection (lsp-stdio-connection (lambda () shiftlint-command))
                    :major-modes shiftlint-modes
                    :add-on? t)))

(provide 'shiftlint)
;;; shiftlint.el ends here
