-- Drives `hornbill lsp` through Neovim's own client, on files with CR LF and non-ASCII text:
--   HORNBILL=target/release/hornbill nvim --headless --clean -n -c 'luafile editors/neovim/test.lua'

local function expect(what, wanted, get)
  if not vim.wait(20000, function() return vim.deep_equal(get(), wanted) end, 10) then
    error(("%s: expected %s, got %s"):format(what, vim.inspect(wanted), vim.inspect(get())))
  end
  io.stdout:write("ok: ", what, "\n")
end

local function test()
  local command, folder = vim.fn.fnamemodify(vim.env.HORNBILL, ":p"), vim.fn.tempname()
  vim.fn.mkdir(folder)
  vim.fn.chdir(folder)
  local call = "go :- write('é😀'), %s(ann, _)."
  vim.fn.writefile({ ":- module(kin, [parent/2]).\r", "parent(ann, bob).\r" }, "kin.pl")
  vim.fn.writefile({ ":- use_module(kin).\r", call:format("parnet") .. "\r" }, "main.pl")
  local column = call:find("%s", 1, true) - 1

  local client = vim.lsp.start_client({ cmd = { command, "lsp" }, root_dir = folder })
  vim.cmd("edit main.pl")
  local main = vim.api.nvim_get_current_buf()
  vim.lsp.buf_attach_client(main, client)
  local function diagnostics()
    return vim.tbl_map(function(it)
      return { it.lnum, it.col, it.message:match("[^\n]*") }
    end, vim.diagnostic.get(main))
  end
  local function lines(name)
    return vim.api.nvim_buf_get_lines(vim.fn.bufnr(name), 0, -1, true)
  end
  expect("shows a diagnostic", { { 1, column, "unknown procedure parnet/2" } }, diagnostics)

  vim.ui.select = function(actions, _, choose) choose(actions[1]) end
  vim.api.nvim_win_set_cursor(0, { 2, column })
  vim.lsp.buf.code_action()
  expect("applies a fix", call:format("parent"), function() return lines("main.pl")[2] end)
  expect("clears the diagnostic", {}, diagnostics)

  vim.api.nvim_win_set_cursor(0, { 2, column })
  vim.lsp.buf.definition()
  expect("jumps to another file", { "kin.pl", 2 }, function()
    return { vim.fn.expand("%:t"), vim.fn.line(".") }
  end)

  vim.lsp.buf_attach_client(0, client)
  vim.lsp.buf.rename("elder")
  expect("renames a predicate", {
    { ":- module(kin, [elder/2]).", "elder(ann, bob)." },
    { ":- use_module(kin).", call:format("elder") },
  }, function() return { lines("kin.pl"), lines("main.pl") } end)
end

local passed, why = pcall(test)
if not passed then io.stderr:write(why, "\n") end
vim.cmd(passed and "qall!" or "cquit")
