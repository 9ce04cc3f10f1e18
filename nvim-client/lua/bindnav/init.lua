local M = {}

local function ask(method, on_answer, more)
  local client = vim.lsp.get_clients({ name = 'bindnav', bufnr = 0 })[1]
  if not client then
    vim.notify('bindnav is not attached to this buffer; see :checkhealth bindnav', vim.log.levels.WARN)
    return
  end
  local params = vim.tbl_extend('error', vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
  client:request(method, params, function(failure, answer)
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
    ask('bindnav/missingSource', function(missing)
      if missing and missing.name ~= 'python' then
        require('bindnav.fetching').offer(missing, function() end)
      end
    end)
  end)
end

--- Write stubs for the project's native modules.
function M.stubs()
  ask('bindnav/stubs', function(outcome)
    local level = #outcome.failures > 0 and vim.log.levels.WARN or vim.log.levels.INFO
    vim.notify(vim.trim(table.concat({ outcome.message, unpack(outcome.failures) }, '\n')), level)
  end)
end

--- Go to the first implementation, which is the CPU's, after fetching its source if the user agrees.
function M.implementation()
  ask('textDocument/implementation', function(bodies, client)
    if bodies then
      return vim.lsp.util.show_document(bodies[1], client.offset_encoding, { focus = true })
    end
    ask('bindnav/missingSource', function(missing)
      if missing then
        require('bindnav.fetching').offer(missing, M.implementation)
      else
        M.explain()
      end
    end)
  end)
end

local function text_of(step)
  local heading = step.kind == 'implementation' and step.backend ~= '' and step.backend or step.kind
  local words = { ('%s%s: %s'):format(('· '):rep(step.depth), heading, step.name) }
  local remarks = {
    step.url and '(its source is not here) ' .. step.url or false,
    step.cause and ('(not followed: %s)'):format(step.cause) or false,
    step.specialisations and ('(one of %d specialisations)'):format(step.specialisations) or false,
    step.backward and '(in its backward pass)' or false,
    step.guess and '(a guess)' or false,
    step.cut == 'repeated' and '(shown elsewhere)',
    step.cut == 'more' and (step.leads_to and '… down to ' .. step.leads_to or '…'),
  }
  return table.concat(vim.list_extend(words, vim.tbl_filter(function(remark)
    return remark
  end, remarks)), ' ')
end

local function list_steps(direction, more)
  ask('bindnav/' .. direction, function(steps, client)
    if #steps == 0 and (more.text or more.backward) then
      return ask('bindnav/explain', function(sentences)
        vim.notify(table.concat(sentences, '\n'))
      end, more)
    elseif #steps == 0 then
      return M.explain()
    end
    local items = vim.tbl_map(function(step)
      local item = vim.lsp.util.locations_to_items({ step.location }, client.offset_encoding)[1]
      item.text = text_of(step)
      return item
    end, steps)
    open_quickfix('bindnav ' .. direction, items)
  end, more)
end

local function is_on_name()
  local line, column = vim.api.nvim_get_current_line(), vim.api.nvim_win_get_cursor(0)[2] + 1
  return line:sub(math.max(column - 1, 1), column):find('[%w_\128-\255]') ~= nil
end

--- About the text if there is one, or else the name under the cursor, or else what the user enters.
local function list_steps_of(text, direction, backward)
  if text and text ~= '' then
    list_steps(direction, { text = text, backward = backward })
  elseif is_on_name() then
    list_steps(direction, { backward = backward })
  else
    vim.ui.input({ prompt = 'A name, FILE:LINE, a symbol, a frame or a message: ' }, function(entered)
      if entered and entered ~= '' then
        list_steps(direction, { text = entered, backward = backward })
      end
    end)
  end
end

--- Fill the quickfix list with the way down to the kernels.
function M.trace(text)
  list_steps_of(text, 'trace', false)
end

--- Fill it with the way through the derivatives down to their kernels.
function M.trace_backward(text)
  list_steps_of(text, 'trace', true)
end

--- Fill it with the way up to the tests.
function M.callers(text)
  list_steps_of(text, 'callers', false)
end

--- The server reads a notebook from the disk, and a plugin may show it as something other than its JSON.
local function why_notebooks_differ(changes)
  for uri in pairs(changes) do
    local buffer = vim.uri_to_bufnr(uri)
    local is_json = vim.startswith(vim.trim(vim.fn.getbufoneline(buffer, 1)), '{')
    if vim.endswith(uri, '.ipynb') and (vim.bo[buffer].modified or not is_json) then
      return ('the buffer of %s differs from its file; use `bindnav rename --write`'):format(vim.fn.bufname(buffer))
    end
  end
end

local function apply_renaming(answer, client)
  local refusal = answer.refusal or why_notebooks_differ(answer.edit.changes)
  if refusal then
    return vim.notify(('Not renamed: %s.'):format(refusal), vim.log.levels.WARN)
  end
  require('bindnav.undo').record(answer.edit, function()
    vim.lsp.util.apply_workspace_edit(answer.edit, client.offset_encoding)
  end)
  local items = vim.tbl_map(function(place)
    local item = vim.lsp.util.locations_to_items({ place.location }, client.offset_encoding)[1]
    item.text = ('%s: %s'):format(place.cause, vim.trim(item.text)):gsub('%z', ' ') -- as a binary file's line has
    return item
  end, answer.toReview)
  if #items > 0 then
    open_quickfix('Not renamed, to review', items)
  end
  vim.notify(('Renamed in %d buffers. :wall saves them, and :BindnavRenameUndo takes it back.'):format(vim.tbl_count(answer.edit.changes)))
end

--- Give the binding under the cursor another name in Python. Without one, ask for it.
---@param name string?
function M.rename(name)
  if name and name ~= '' then
    -- Neovim may decode a file otherwise than the server did. So it loads the files, and the server is asked again.
    return ask('bindnav/rename', function(first)
      for uri in pairs(first.edit and first.edit.changes or {}) do
        vim.fn.bufload(vim.uri_to_bufnr(uri))
      end
      vim.schedule(function()
        ask('bindnav/rename', apply_renaming, { newName = name })
      end)
    end, { newName = name })
  end
  ask('bindnav/prepareRename', function(prepared, client)
    if prepared.refusal then
      return apply_renaming(prepared, client)
    end
    vim.ui.input({ prompt = 'New name in Python: ', default = prepared.name }, function(given)
      if given and given ~= '' then
        M.rename(given)
      end
    end)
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
