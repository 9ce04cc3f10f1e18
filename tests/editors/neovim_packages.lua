-- Run in a project whose package `glaze` is installed, and on the index.
vim.opt.runtimepath:prepend(arg[1])
vim.cmd('runtime plugin/bindnav.lua | filetype on')
vim.lsp.enable('bindnav')

local said, offer = '', nil
vim.notify = function(message)
  said = message
end
vim.ui.select = function(choices, options, on_choice)
  offer = options.prompt
  if choices[1] ~= 'Other index' then
    on_choice(choices[1], 1)
  end
end

local function wait(what, condition)
  assert(vim.wait(30000, condition, 20), 'timed out waiting for ' .. what .. ' after ' .. said)
end

local function is_attached()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end

vim.cmd.edit('main.py')
wait('the server', is_attached)
vim.fn.cursor(2, 8)
vim.fn.writefile({ '[' }, 'uv.toml')
vim.cmd.BindnavImplementation()
wait('the cause', function()
  return offer and offer:find('uv.toml cannot be used')
end)

vim.fn.delete('uv.toml')
vim.cmd.BindnavImplementation()
wait('the fetch', function()
  return said:find('glaze 1.0 is in')
end)
local host = vim.env.PIP_INDEX_URL:match('//([^/]+)')
assert(vim.endswith(offer, ('glaze 1.0 is not here. Download it from %s?'):format(host)), offer)

wait('the jump', function()
  return vim.fn.expand('%:t') == 'native.c' and is_attached()
end)
assert(#vim.lsp.get_clients({ name = 'bindnav' }) == 1, 'the source has a server of its own')
vim.lsp.buf.references({ includeDeclaration = false })
wait('the references', function()
  return vim.iter(vim.fn.getqflist()):any(function(item)
    return vim.endswith(vim.fn.bufname(item.bufnr), 'main.py')
  end)
end)
io.write('passed')
