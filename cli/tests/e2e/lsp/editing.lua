-- Edits the program that is named with Neovim's own client, and saves it with `area` renamed.

local PATIENCE = 60000

local function wait_for(what, condition)
  assert(vim.wait(PATIENCE, condition, 10), "waited in vain for " .. what)
end

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

local function put_cursor_on(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern)
end

local function ask(method, more)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local params = vim.tbl_extend("error", place, more or {})
  local response = assert(client:request_sync("textDocument/" .. method, params, PATIENCE, vim.fn.bufnr()))
  return response.result or error(vim.inspect({ params, response }))
end

local function field_of_each(list, field)
  return vim.tbl_map(function(item) return item[field] end, list)
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local program = vim.api.nvim_get_current_buf()
wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = program }) == 1 end)

-- An error covers the right bytes, also after characters of several UTF-16 units.
vim.cmd([[%s/area(2)/area(two)/]])
wait_for("an error", function() return #vim.diagnostic.get(program) == 1 end)
local found = vim.diagnostic.get(program)[1]
expect(vim.api.nvim_buf_get_text(program, found.lnum, found.col, found.end_lnum, found.end_col, {}), { "two" })
vim.cmd([[%s/area(two)/area(2)/]])
wait_for("the error to go", function() return #vim.diagnostic.get(program) == 0 end)

-- These work while a line does not parse.
vim.fn.append(4, "    area(3).")
vim.o.virtualedit = "onemore"
vim.cmd("normal! 5G$l")
assert(vim.list_contains(field_of_each(ask("completion"), "label"), "checked_add"))
put_cursor_on("area(2)")
expect(ask("hover").contents.value, "```tri\nfn area(side: i64) -> i64\n```\n\nThe area.")
expect(field_of_each(ask("documentSymbol"), "name"), { "main" })
local references = ask("references", { context = { includeDeclaration = false } })
expect(field_of_each(vim.lsp.util.locations_to_items(references, "utf-16"), "col"), { 13, 22, 5 })
vim.fn.deletebufline(program, 5)

vim.cmd([[%s/    println(/println (/]])
vim.lsp.buf.format({ timeout_ms = PATIENCE })

put_cursor_on("area(2)")
vim.lsp.buf.definition()
wait_for("the definition", function() return vim.fn.expand("%:t") == "lib.tri" end)
expect({ vim.fn.line("."), vim.fn.expand("<cword>") }, { 2, "area" })

wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.lsp.buf.rename("size")
wait_for("the rename", function() return vim.fn.expand("<cword>") == "size" end)
vim.cmd.wall()
