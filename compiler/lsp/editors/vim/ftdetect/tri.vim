autocmd BufRead,BufNewFile *.tri setlocal filetype=tri
