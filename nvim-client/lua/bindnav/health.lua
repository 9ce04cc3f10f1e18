local M = {}

function M.check()
  vim.health.start('bindnav')
  if vim.fn.has('nvim-0.11') == 0 then
    vim.health.error('Neovim 0.11 or later is needed')
    return
  end
  local command = vim.lsp.config.bindnav.cmd
  if type(command) == 'table' and vim.fn.executable(command[1]) == 0 then
    vim.health.error(('`%s` is not on the path'):format(command[1]), 'Install the server; see :help bindnav-install')
  elseif type(command) == 'table' then
    local arguments = vim.tbl_filter(function(word)
      return word ~= 'serve' and word ~= '--stdio'
    end, command)
    local result = vim.system(vim.list_extend(arguments, { '--version' }), { text = true }):wait(10000)
    if result.code == 0 then
      vim.health.ok(vim.trim(result.stdout))
    else
      vim.health.error('The server does not start: ' .. vim.trim(result.stderr or ''))
    end
  end
  local clients = vim.lsp.get_clients({ name = 'bindnav' })
  for _, client in ipairs(clients) do
    vim.health.ok('Serving ' .. (client.root_dir or 'the open files'))
  end
  if #clients == 0 then
    vim.health.warn('No server is running', "Call vim.lsp.enable('bindnav'), and open a Python or C++ file in a project")
  end
end

return M
