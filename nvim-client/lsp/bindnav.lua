---@type vim.lsp.Config
return {
  cmd = { 'bindnav', 'serve' },
  filetypes = { 'python', 'c', 'cpp', 'cuda', 'objcpp', 'pyrex', 'rust', 'fortran', 'swig', 'yaml' },
  root_dir = function(buffer, on_root)
    local root = require('bindnav.root').of(vim.api.nvim_buf_get_name(buffer))
    if root then
      on_root(root)
    end
  end,
  before_init = function(params, config)
    -- The settings that Neovim sends next replace these options, so both get all the keys.
    local merged = vim.tbl_extend('force', config.init_options or {}, vim.tbl_get(config, 'settings', 'bindnav') or {})
    if next(merged) then
      params.initializationOptions = merged
      if config.settings then
        config.settings.bindnav = merged
      end
    end
  end,
  commands = {
    ['bindnav.showReferences'] = function(command, context)
      require('bindnav').show_uses(command.arguments[3], context.client_id)
    end,
  },
  handlers = {
    ['bindnav/status'] = function(_, status)
      vim.g.bindnav_bindings, vim.g.bindnav_packages = status.bindings, status.packages or {}
    end,
  },
  on_attach = function(_, buffer)
    require('bindnav').show_lenses(buffer)
  end,
}
