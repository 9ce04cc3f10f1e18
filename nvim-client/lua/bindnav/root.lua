local M = {}

local function outermost(path, names)
  local found = vim.fs.find(names, { path = vim.fs.dirname(path), upward = true, stop = vim.uv.os_homedir(), limit = math.huge })
  return found[#found] and vim.fs.dirname(found[#found])
end

--- An installed or fetched package's file belongs with the project from which the user came to it.
local function of_importer(path)
  if not (path:find('/site%-packages/') or path:find('/dist%-packages/') or path:find('/bindnav/sources/')) then
    return nil
  end
  local came_from = vim.lsp.get_clients({ name = 'bindnav', bufnr = math.max(vim.fn.bufnr('#'), 0) })[1]
  local client = came_from or vim.lsp.get_clients({ name = 'bindnav' })[1]
  return client and client.root_dir
end

--- The folder that holds both a project's Python and its C++, or nil for a file that bindnav does not read.
--- `python/pyproject.toml` and a submodule's `.git` lie too deep for that, so the outermost mark counts.
---@param path string
---@return string?
function M.of(path)
  if path == '' or (path:match('%.ya?ml$') and not vim.endswith(path, '/native_functions.yaml')) then
    return nil
  end
  return of_importer(path)
    or vim.fs.root(path, 'bindnav.toml')
    or outermost(path, { '.git' })
    or outermost(path, { 'pyproject.toml', 'setup.py', 'CMakeLists.txt', 'meson.build', 'Cargo.toml' })
end

return M
