-- Neovim undoes buffer by buffer. This takes an edit of several back at once.
local M = {}

local last = {} -- for each buffer, its place in the undo tree before the edit and after it

local function place_in_tree(buffer)
  return vim.api.nvim_buf_call(buffer, function()
    vim.cmd('let &l:undolevels = &l:undolevels') -- ends the current undo step
    return vim.fn.undotree().seq_cur
  end)
end

--- Call `apply`, which makes the workspace edit, and remember how to take that back.
function M.record(edit, apply)
  last = {}
  for uri in pairs(edit.changes) do
    local buffer = vim.uri_to_bufnr(uri)
    vim.fn.bufload(buffer)
    last[buffer] = { before = place_in_tree(buffer) }
  end
  apply()
  for buffer, places in pairs(last) do
    places.after = place_in_tree(buffer)
  end
end

--- In every buffer, or in none if one has changed since.
function M.undo()
  if next(last) == nil then
    return vim.notify('There is no rename to take back.', vim.log.levels.WARN)
  end
  for buffer, places in pairs(last) do
    if not vim.api.nvim_buf_is_loaded(buffer) or place_in_tree(buffer) ~= places.after then
      return vim.notify('The rename is not taken back: one of its buffers has changed or is closed.', vim.log.levels.WARN)
    end
  end
  for buffer, places in pairs(last) do
    vim.api.nvim_buf_call(buffer, function()
      vim.cmd(('silent undo %d'):format(places.before))
    end)
  end
  last = {}
end

return M
