local M = {}

local function outermost(path, names)
  local found = vim.fs.find(names, { path = vim.fs.dirname(path), upward = true, stop = vim.uv.os_homedir(), limit = math.huge })
  return found[#found] and vim.fs.dirname(found[#found])
end

--- The folder that holds both a project's Python and its C++, or nil for a file that bindnav does not read.
--- `python/pyproject.toml` and a submodule's `.git` lie too deep for that, so the outermost mark counts.
---@param path string
---@return string?
function M.of(path)
  if path == '' or (path:match('%.ya?ml$') and not vim.endswith(path, '/native_functions.yaml')) then
    return nil
  end
  return vim.fs.root(path, 'bindnav.toml')
    or outermost(path, { '.git' })
    or outermost(path, { 'pyproject.toml', 'setup.py', 'CMakeLists.txt', 'meson.build', 'Cargo.toml' })
end

return M
