local M = {}

local function ask(method, on_answer)
  local client = vim.lsp.get_clients({ name = 'bindnav', bufnr = 0 })[1]
  if not client then
    vim.notify('bindnav is not attached to this buffer; see :checkhealth bindnav', vim.log.levels.WARN)
    return
  end
  client:request(method, vim.lsp.util.make_position_params(0, client.offset_encoding), function(failure, answer)
    if failure then
      vim.notify('bindnav: ' .. failure.message, vim.log.levels.ERROR)
    else
      on_answer(answer, client)
    end
  end, 0)
end

local function open_quickfix(title, items)
  vim.fn.setqflist({}, ' ', { title = title, items = items })
  vim.cmd('botright copen')
end

--- Say how far the name under the cursor resolves, and what would help.
function M.explain()
  ask('bindnav/explain', function(sentences)
    vim.notify(table.concat(sentences, '\n'))
  end)
end

--- Fill the quickfix list with the way from the name under the cursor to its kernels.
function M.trace()
  ask('bindnav/trace', function(steps, client)
    if #steps == 0 then
      return M.explain()
    end
    local items = vim.tbl_map(function(step)
      local item = vim.lsp.util.locations_to_items({ step.location }, client.offset_encoding)[1]
      local heading = step.kind == 'implementation' and step.backend ~= '' and step.backend or step.kind
      item.text = ('%s%s: %s'):format(('· '):rep(step.depth), heading, step.name)
      return item
    end, steps)
    open_quickfix('bindnav trace', items)
  end)
end

--- What a code lens does when it is run.
function M.show_uses(locations, client_id)
  local encoding = vim.lsp.get_client_by_id(client_id).offset_encoding
  open_quickfix('Python uses', vim.lsp.util.locations_to_items(locations, encoding))
end

--- Python buffers are left alone: turning lenses on there would bring up other servers' too.
function M.show_lenses(buffer)
  if vim.g.bindnav_lenses == false or vim.bo[buffer].filetype == 'python' then
    return
  end
  if vim.lsp.codelens.enable then
    -- Not before Neovim has finished attaching: it would ask twice, and then leave the lenses blank.
    vim.defer_fn(function()
      if vim.api.nvim_buf_is_valid(buffer) then
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end, 1)
    return
  end
  vim.api.nvim_create_autocmd({ 'BufEnter', 'CursorHold', 'InsertLeave' }, {
    group = vim.api.nvim_create_augroup('bindnav.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = function()
      vim.lsp.codelens.refresh({ bufnr = buffer })
    end,
  })
end

return M
