-- Run in a copy of the example project, beside a Python language server.
vim.opt.runtimepath:prepend(arg[1])
vim.cmd('runtime plugin/bindnav.lua | filetype on')
vim.lsp.config('jedi', { cmd = { 'jedi-language-server' }, filetypes = { 'python' }, root_markers = { 'setup.py' } })
vim.lsp.config('*', { flags = { debounce_text_changes = 0 } })
-- If the settings drove out the options, this copy would add an answer to every jump below.
vim.fn.mkdir('old')
vim.fn.writefile(vim.fn.readfile('src/module.cpp'), 'old/module.cpp')
vim.lsp.config('bindnav', { init_options = { exclude = { 'old/' } }, settings = { bindnav = { include = { 'none/' } } } })
vim.lsp.enable({ 'bindnav', 'jedi' })

local function wait(what, condition)
  assert(vim.wait(30000, condition, 20), 'timed out waiting for ' .. what .. ' at ' .. vim.fn.expand('%:t') .. ':' .. vim.fn.line('.'))
end

local function go(file, pattern)
  vim.cmd('cclose')
  vim.cmd.buffer(vim.fn.bufadd(file))
  wait('the servers', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == (vim.bo.filetype == 'python' and 2 or 1)
  end)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, 'c') > 0, pattern)
end

local function lands(file, rest)
  wait(file .. ' ' .. rest, function()
    return vim.fn.expand('%:t') == file and vim.startswith(vim.fn.getline('.'):sub(vim.fn.col('.')), rest)
  end)
end

local function quickfix(action)
  vim.fn.setqflist({}, 'f')
  action()
  wait('the quickfix list', function()
    return #vim.fn.getqflist() > 0
  end)
  return table.concat(vim.tbl_map(function(item)
    return vim.fs.basename(vim.fn.bufname(item.bufnr)) .. ':' .. item.lnum
  end, vim.fn.getqflist()), ' ')
end

local function expect(found, expected)
  assert(found == expected, ('expected %q, found %q'):format(expected, found))
end

go('studio.py', '^\\zsceladon_batch')
vim.lsp.buf.definition()
lands('studio.py', 'celadon_batch(count)')

go('studio.py', 'shelf\\.\\zsadd')
vim.lsp.buf.definition()
lands('module.cpp', 'add", &Shelf::add')

go('studio.py', 'kiln\\.\\zsfire')
vim.lsp.buf.implementation()
lands('shelf.cpp', 'fire(Shelf& shelf')
expect(#vim.lsp.get_clients({ name = 'bindnav' }), 1)

go('src/module.cpp', '"\\zsfire"')
expect(quickfix(function()
  vim.lsp.buf.references({ includeDeclaration = false })
end), '__init__.py:1 studio.py:10')

go('src/module.cpp', '"\\zsadd"')
wait('the lens', function()
  vim.cmd('redraw')
  return vim.iter(vim.lsp.codelens.get({ bufnr = 0 })):any(function(found)
    return found.lens.range.start.line == vim.fn.line('.') - 1 and found.lens.command ~= nil
  end)
end)
expect(quickfix(vim.lsp.codelens.run), 'studio.py:8')

go('studio.py', 'kiln\\.\\zsfire')
expect(quickfix(vim.cmd.BindnavTrace), 'module.cpp:17 shelf.cpp:11')

go('src/shelf.cpp', 'int \\zsfire')
expect(quickfix(vim.cmd.BindnavCallers), 'shelf.cpp:11 module.cpp:17 studio.py:4 studio.py:1')

local callers = 'shelf.cpp:11 module.cpp:17 studio.py:4 studio.py:1'
go('studio.py', 'kiln\\.\\zsfire')
expect(quickfix(function()
  vim.cmd('BindnavCallers /build/src/shelf.cpp:12')
end), callers)

go('src/module.cpp', '&\\zsfire')
vim.cmd('normal! viw\27')
expect(quickfix(function()
  vim.cmd("'<,'>BindnavCallers")
end), callers)

go('studio.py', '^$')
vim.ui.input = function(_, on_confirm)
  on_confirm('#2 0x7f12 in fire (heat=900) at /build/src/shelf.cpp:12')
end
expect(quickfix(vim.cmd.BindnavCallers), callers)

go('studio.py', 'kiln\\.\\zsfire')
vim.lsp.buf.hover()
wait('the hover', function()
  local window = vim.b.lsp_floating_preview
  return window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)):find('Heats the shelf')
end)

go('studio.py', 'glazes\\.\\zsappend')
local said
vim.notify = function(message)
  said = message
end
vim.cmd.BindnavExplain()
wait('the explanation', function()
  return said and said:find('plain Python')
end)

go('studio.py', 'kiln\\.\\zsfire')
vim.cmd.BindnavTraceBackward()
wait('the word on derivatives', function()
  return said:find('No derivative')
end)

local function lines_of(file)
  return table.concat(vim.fn.getbufline(vim.fn.bufadd(file), 1, '$'), '\n')
end

local function save(file, bytes)
  local handle = assert(io.open(file, 'wb'))
  handle:write(bytes)
  handle:close()
end

save('pot.pickle', '\0\4fire\148')
save('notes.txt', 'kiln:fire')
save('tea.py', '# coding: shift_jis\nimport kiln\nprint("\146\131\152\113", kiln.fire)\n')
save('tour.ipynb', '{"cells": [{"cell_type": "code", "source": "import kiln\\nkiln.fire"}]}\n')
wait('the notebook', function()
  go('studio.py', 'kiln\\.\\zsfire')
  local params = vim.lsp.util.make_position_params(0, 'utf-8')
  params.context = { includeDeclaration = false }
  return vim.inspect(vim.lsp.buf_request_sync(0, 'textDocument/references', params, 5000)):find('tour.ipynb', 1, true)
end)
vim.ui.input = function(options, on_confirm)
  expect(options.default, 'fire')
  on_confirm('bake')
end
vim.cmd.BindnavRename()
wait('the rename', function()
  return lines_of('studio.py'):find('kiln.bake(', 1, true) and lines_of('src/module.cpp'):find('"bake", &fire')
end)
expect(lines_of('tour.ipynb'):match('kiln%.%w+'), 'kiln.bake')
expect(vim.fn.getqflist({ title = true }).title, 'Not renamed, to review')
expect(lines_of('tea.py'):match('kiln%S+$'), 'kiln.bake)')
wait('the places to review', function()
  local files = vim.tbl_map(function(item)
    return vim.fs.basename(vim.fn.bufname(item.bufnr))
  end, vim.fn.getqflist())
  return vim.list_contains(files, 'pot.pickle') and vim.list_contains(files, 'notes.txt')
end)
vim.cmd.cclose()
vim.cmd.BindnavRenameUndo()
for _, file in ipairs({ 'studio.py', 'src/module.cpp', 'kiln/__init__.py' }) do
  expect(lines_of(file), table.concat(vim.fn.readfile(file), '\n'))
end

vim.fn.append('$', 'kiln.fire(None, degres=900)')
go('studio.py', 'degres')
wait('the finding', function()
  return vim.iter(vim.diagnostic.get(0)):any(function(found)
    return found.code == 'call-mismatch'
  end)
end)
vim.lsp.buf.code_action({ apply = true, filter = function(action)
  return vim.startswith(action.title, 'Change to')
end })
wait('the fix', function()
  return vim.fn.getline('$') == 'kiln.fire(None, degrees=900)'
end)

go('src/module.cpp', '"fire"')
vim.fn.append(vim.fn.line('.'), '  /* 😀 */ m.def("cool", &fire);')
go('studio.py', 'import')
vim.fn.append(1, 'kiln._core.cool()')
go('studio.py', '\\zscool')
vim.lsp.buf.definition()
lands('module.cpp', 'cool", &fire')

vim.fn.writefile({ 'from _glaze import mix', 'cdef int stir(): pass', 'def dip(): stir(); mix()' }, 'kiln/_dip.pyx')
vim.fn.writefile({ '#[pymodule] mod _glaze {', '#[pyfunction] fn mix() {} }' }, 'src/lib.rs')
go('src/lib.rs', 'mix')
go('kiln/_dip.pyx', '\\zsstir();')
vim.lsp.buf.definition()
lands('_dip.pyx', 'stir(): pass')
go('src/lib.rs', 'mix')
expect(quickfix(function()
  vim.lsp.buf.references({ includeDeclaration = false })
end), '_dip.pyx:1 _dip.pyx:3')

vim.fn.writefile({ 'from kiln import _core', '_core.fire(None, 1)' }, 'typed.py')
go('typed.py', '_core\\.\\zsfire')
local function offered(method)
  local bindnav = vim.lsp.get_clients({ name = 'bindnav' })[1]
  return bindnav:request_sync(method, vim.lsp.util.make_position_params(0, bindnav.offset_encoding), 30000, 0).result
end
expect(table.concat(vim.tbl_map(function(item)
  return item.label
end, offered('textDocument/completion')), ' '), 'Pot Shelf cool fire')

go('typed.py', ' \\zs1')
vim.lsp.buf.signature_help()
wait('the signature', function()
  local window = vim.b.lsp_floating_preview
  return window and table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false)):find('degrees: int')
end)

vim.cmd.BindnavStubs()
wait('the stub, and then silence', function()
  return vim.uv.fs_stat('kiln/_core.pyi') and not offered('textDocument/signatureHelp')
end)

vim.cmd('checkhealth bindnav')
wait('the health report', function()
  return table.concat(vim.fn.getline(1, '$')):find('OK Serving')
end)
assert(not table.concat(vim.fn.getline(1, '$')):find('ERROR'))
vim.cmd('helptags ' .. arg[1] .. '/doc | help :BindnavTrace')
expect(vim.fn.expand('%:t'), 'bindnav.txt')
io.write('passed')
