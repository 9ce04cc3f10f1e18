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
