vim.api.nvim_create_user_command('BindnavTrace', function()
  require('bindnav').trace()
end, { desc = 'List the way from the name under the cursor to its kernels' })

vim.api.nvim_create_user_command('BindnavCallers', function()
  require('bindnav').callers()
end, { desc = 'List the way from the function under the cursor up to its tests' })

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
