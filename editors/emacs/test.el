;;; Run by editors/test: sees the diagnostic in $SAMPLE, applies the fix, and compares with $FIXED.  -*- lexical-binding: t -*-

(package-initialize)
(require 'flymake)
(require 'shiftlint)

(defun wait-for (what condition)
  (with-timeout (30 (error "Timed out waiting for %s in:\n%s" what (buffer-string)))
    (while (not (funcall condition))
      ;; A batch session is never idle, which is when Flymake would start.
      (flymake-start)
      (accept-process-output nil 0.05))))

(defun fix-sample (start-server apply-fix)
  (find-file (getenv "SAMPLE"))
  ;; Emacs's own checkers would run make.
  (setq-local flymake-diagnostic-functions nil)
  (funcall start-server)
  (wait-for "the diagnostic" #'flymake-diagnostics)
  (goto-char (flymake-diagnostic-beg (car (flymake-diagnostics))))
  (unless (looking-at-p "while")
    (error "The diagnostic starts at %d, not at the loop's keyword" (point)))
  (funcall apply-fix)
  (let ((fixed (with-temp-buffer (insert-file-contents (getenv "FIXED")) (buffer-string))))
    (wait-for "the fix" (lambda () (equal (buffer-string) fixed)))))

;; Asks in the minibuffer, as after a key press, and takes the fix.
(setq last-nonmenu-event ?a
      completing-read-function
      (lambda (_prompt choices &rest _) (car (all-completions "Replace" choices))))

(defun test-eglot ()
  (fix-sample #'shiftlint-eglot (lambda () (call-interactively 'eglot-code-actions)))
  (call-interactively 'eglot-shutdown))

(defun test-lsp-mode ()
  (setq lsp-auto-guess-root t
        lsp-client-packages nil
        lsp-diagnostics-provider :flymake
        lsp-enable-snippet nil
        lsp-headerline-breadcrumb-enable nil
        lsp-session-file (expand-file-name "lsp-session" (getenv "SCRATCH")))
  (fix-sample #'lsp (lambda () (call-interactively 'lsp-execute-code-action))))
