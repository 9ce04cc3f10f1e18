-- The offer to download a package's source, and the download.
local M = {}

local OTHER_INDEX, OTHER_SOURCE = 'Other index', 'Other source'
local ASKED_FOR = {
  [OTHER_INDEX] = { key = 'indexUrl', prompt = 'The address of a package index: ' },
  [OTHER_SOURCE] = { key = 'source', prompt = 'A repository, as ADDRESS or ADDRESS@REV, an archive or a folder: ' },
}

-- What is to follow each download that is running, by the package's name.
local following = {}
local fetch

local function where_user_is()
  return { vim.api.nvim_get_current_buf(), vim.api.nvim_win_get_cursor(0) }
end

--- `retry` is nil where the user has not yet seen which hosts would be asked.
local function offer_remedies(cause, request, retry)
  local prompt = cause:gsub('`%-%-index%-url`', '"' .. OTHER_INDEX .. '"'):gsub('`%-%-from`', '"' .. OTHER_SOURCE .. '"')
  local choices = vim.list_extend(retry and { 'Retry' } or {}, { OTHER_INDEX, OTHER_SOURCE })
  vim.ui.select(choices, { prompt = prompt }, function(choice)
    local asked = ASKED_FOR[choice]
    if not asked then
      return choice and fetch(request, retry)
    end
    vim.ui.input({ prompt = asked.prompt }, function(entered)
      if entered and entered ~= '' then
        fetch(request, { [asked.key] = entered })
      end
    end)
  end)
end

--- `origin` may have an `indexUrl` or a `source`.
function fetch(request, origin)
  local name, client = request.name, vim.lsp.get_clients({ name = 'bindnav', bufnr = request.buffer })[1]
  if not client then
    return vim.notify('bindnav is not attached to this buffer; see :checkhealth bindnav', vim.log.levels.WARN)
  end
  following[name] = { client = client, carry_on = request.carry_on }
  vim.notify(('Fetching the source of %s'):format(name))
  local params = vim.tbl_extend('error', { name = name, textDocument = { uri = vim.uri_from_bufnr(request.buffer) } }, origin)
  client:request('bindnav/fetch', params, function(failure, outcome)
    local carry_on = following[name].carry_on
    following[name] = nil
    if failure then
      return offer_remedies(failure.message, request, origin)
    end
    vim.notify(outcome)
    carry_on()
  end, request.buffer)
end

--- Offer the package that `bindnav/missingSource` has named, or join its download if that is running.
--- `on_fetched` follows, unless the user has moved the cursor.
function M.offer(missing, on_fetched)
  local place = where_user_is()
  local request = { name = missing.name, buffer = place[1] }
  function request.carry_on()
    if vim.deep_equal(place, where_user_is()) then
      on_fetched()
    end
  end
  local running = following[missing.name]
  if running and not running.client:is_stopped() then
    running.carry_on = request.carry_on
    return vim.notify(('Still fetching the source of %s'):format(missing.name))
  end
  local lack = ('The native source of %s %s is not here. '):format(missing.name, missing.version)
  if missing.failure then
    return offer_remedies(lack .. missing.failure, request)
  end
  local hosts = table.concat(missing.hosts, ', or else ')
  local offer = hosts ~= '' and ('Download it from %s?'):format(hosts) or 'Copy it from this machine?'
  vim.ui.select({ 'Fetch source', 'Not now' }, { prompt = lack .. offer }, function(_, choice)
    if choice == 1 then
      fetch(request, {})
    end
  end)
end

return M
