-- Prints each run of highlighted text in the file that is named, after its syntax group.

vim.lsp.enable("trimaran", false)
vim.cmd.edit(arg[1])
for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
  local group, start = "", 1
  for column = 1, #line + 1 do
    local next_group = vim.fn.synIDattr(vim.fn.synID(row, column, 0), "name")
    if next_group ~= group then
      local text = vim.trim(line:sub(start, column - 1))
      if group ~= "" and group ~= "triHole" and group ~= "triBrackets" and text ~= "" then
        io.stdout:write(group:sub(#"tri" + 1), " ", text, "\n")
      end
      group, start = next_group, column
    end
  end
end
