--- A command's argument, or else the selection or the lines that it is given.
local function text_of(command)
  if command.args ~= '' or command.range == 0 then
    return command.args
  end
  local first, last = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local is_selection = first[2] == command.line1 and last[2] == command.line2
  local lines = is_selection and vim.fn.getregion(first, last, { type = vim.fn.visualmode() })
  return table.concat(lines or vim.fn.getline(command.line1, command.line2), '\n')
end

local function add_tree_command(name, action, description)
  vim.api.nvim_create_user_command(name, function(command)
    require('bindnav')[action](text_of(command))
  end, { nargs = '?', range = true, desc = description })
end

add_tree_command('BindnavTrace', 'trace', 'List the way down to the kernels')
add_tree_command('BindnavTraceBackward', 'trace_backward', 'List the way through the derivatives to their kernels')
add_tree_command('BindnavCallers', 'callers', 'List the way up to the tests')

vim.api.nvim_create_user_command('BindnavExplain', function()
  require('bindnav').explain()
end, { desc = 'Say how far the name under the cursor resolves' })

vim.api.nvim_create_user_command('BindnavImplementation', function()
  require('bindnav').implementation()
end, { desc = 'Go to the native implementation, or offer to fetch its source' })

vim.api.nvim_create_user_command('BindnavRename', function(command)
  require('bindnav').rename(command.args)
end, { nargs = '?', desc = 'Rename the binding under the cursor, on both sides' })

vim.api.nvim_create_user_command('BindnavRenameUndo', function()
  require('bindnav.undo').undo()
end, { desc = 'Take the last rename back, in all its buffers' })

vim.api.nvim_create_user_command('BindnavStubs', function()
  require('bindnav').stubs()
end, { desc = "Write stubs for the project's native modules" })
