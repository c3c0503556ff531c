-- Run by editors/test: sees the diagnostic in $SAMPLE, applies the fix, and compares with $FIXED.

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 20), 'timed out waiting for ' .. what)
end

local function test()
  vim.cmd('edit ' .. vim.fn.fnameescape(vim.env.SAMPLE))
  wait_for('the diagnostic', function()
    return #vim.diagnostic.get(0) > 0
  end)
  -- An unsaved edit moves the loop, and is then undone.
  for _, edit in ipairs({ { lines = { '// 😀' }, old = 0, lnum = 6 }, { lines = {}, old = 1, lnum = 5 } }) do
    vim.api.nvim_buf_set_lines(0, 0, edit.old, true, edit.lines)
    wait_for('one diagnostic on line ' .. edit.lnum + 1, function()
      local diagnostics = vim.diagnostic.get(0)
      return #diagnostics == 1 and diagnostics[1].lnum == edit.lnum
    end)
  end
  local diagnostic = vim.diagnostic.get(0)[1]
  assert(diagnostic.col == 2 and diagnostic.code == 'varint-size-loop', vim.inspect(diagnostic))

  vim.ui.select = function(items, _, choose)
    choose(items[1])
  end
  vim.api.nvim_win_set_cursor(0, { 6, 2 })
  vim.lsp.buf.code_action()
  wait_for('the fix', function()
    return vim.deep_equal(vim.api.nvim_buf_get_lines(0, 0, -1, true), vim.fn.readfile(vim.env.FIXED))
  end)
  wait_for('the diagnostic to go', function()
    return #vim.diagnostic.get(0) == 0
  end)
end

local passed, problem = pcall(test)
if not passed then
  io.stderr:write(problem, '\n', table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n'), '\n')
end
vim.cmd(passed and 'quitall!' or 'cquit!')
