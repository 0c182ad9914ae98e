-- Drives Neovim's own commands through each feature, in a checkout of repo.txtar. scripts/test-editor runs it.
local web = 'site/profile/manifests/web.pp'
local common = 'data/common.yaml'

local function has(text, part) return text:find(part, 1, true) ~= nil end

-- await waits until what read returns has each of some texts.
local function await(read, ...)
  local parts = { ... }
  local seen = ''
  local function is_met()
    seen = read()
    return vim.iter(parts):all(function(part) return has(seen, part) end)
  end
  if not vim.wait(20000, is_met, 20) then error(('want %s in:\n%s'):format(vim.inspect(parts), seen), 2) end
end

local function text_of(buffer) return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n') end
local function text() return text_of(0) end
local function file_name() return vim.api.nvim_buf_get_name(0) end
local function on_disk(name) return function() return table.concat(vim.fn.readfile(name), '\n') end end

local function diagnostics()
  local function spell(d) return ('%d:%d %s %s'):format(d.lnum + 1, d.col, d.code, d.message) end
  return '[' .. vim.iter(vim.diagnostic.get(0)):map(spell):join('\n') .. ']'
end

local function edit(name)
  vim.cmd.edit(name)
  await(function() return tostring(#vim.lsp.get_clients({ bufnr = 0 })) end, '1')
end

local function go_to(part)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. part, 'ce') > 0, 'the buffer has no ' .. part)
end

local function replace(old, new) vim.cmd(('%%s#\\V%s#%s#'):format(old, new)) end

-- listed runs a command that fills a list, and returns a function that reads it.
local function listed(command)
  local found = ''
  command({
    on_list = function(list)
      local function spell(item) return ('%s:%d %s'):format(vim.fs.basename(item.filename), item.lnum, item.text) end
      found = vim.iter(list.items):map(spell):join('\n')
    end,
  })
  return function() return found end
end

local function floating_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= '' then return text_of(vim.api.nvim_win_get_buf(window)) end
  end
  return ''
end

local function lenses()
  vim.cmd.redraw()
  return vim.inspect(vim.lsp.codelens.get({ bufnr = 0 }))
end

local steps = {}
local function step(name, run) table.insert(steps, { name = name, run = run }) end

step('diagnostics on unsaved text', function()
  edit(web)
  replace('root =>', 'rot =>')
  -- The column is in bytes, after an é and an emoji.
  await(diagnostics, '14:36 ', 'rot')
end)

step('quick fix', function()
  go_to('rot')
  vim.lsp.buf.code_action({ apply = true })
  await(text, '"é😀 ${port}": root =>')
  await(diagnostics, '[]')
end)

step('formatting', function()
  replace('  include ntp', 'include    ntp')
  vim.lsp.buf.format({ timeout_ms = 20000 })
  await(text, '\n  include ntp\n')
  vim.cmd('edit!')
end)

step('definition', function()
  for part, file in pairs({
    ['include ntp'] = 'modules/ntp/manifests/init.pp',
    ['web.conf.erb'] = 'templates/web.conf.erb',
    ['profile/motd'] = 'files/motd',
    ['profile::double'] = 'functions/double.pp',
    ['Profile::Port'] = 'types/port.pp',
    ['banner'] = common,
  }) do
    edit(web)
    go_to(part)
    vim.lsp.buf.definition()
    await(file_name, file)
  end
end)

step('references', function()
  edit(web)
  go_to('Port $port')
  await(listed(function(options) vim.lsp.buf.references(nil, options) end), 'db.pp:3', 'web.conf.erb:1', 'web2.yaml:1')
end)

step('symbols', function()
  await(listed(vim.lsp.buf.document_symbol), 'profile::web', "file '/etc/motd'")
  await(listed(function(options) vim.lsp.buf.workspace_symbol('double', options) end), 'double.pp:1')
end)

step('completion', function()
  for typed, label in pairs({
    ['include profile::d'] = 'profile::db',
    ["class { 'ntp': ser"] = 'servers',
    ["file { 'a': own"] = 'owner',
    ["lookup('ban"] = 'banner',
  }) do
    vim.api.nvim_buf_set_lines(0, 5, 6, false, { typed })
    local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = 5, character = #typed } }
    local answers = vim.lsp.buf_request_sync(0, 'textDocument/completion', params, 20000)
    await(function() return vim.inspect(answers) end, ('label = "%s"'):format(label))
  end
  vim.cmd('edit!')
end)

step('hover', function()
  edit(web)
  go_to('Port $port')
  vim.lsp.buf.hover()
  await(floating_text, 'data/common.yaml', '80', 'data/nodes/web2.yaml', '8080')
  vim.cmd('fclose!')
  go_to('$password')
  vim.lsp.buf.hover()
  await(floating_text, '$password', 'data/common.yaml')
  assert(not has(floating_text(), 'hunter2'), 'the secret shows')
  vim.cmd('fclose!')
end)

step('lens', function()
  await(lenses, 'reaches 2 of 3 nodes')
  edit('data/nodes/web2.yaml')
  await(lenses, 'reaches 1 of 3 nodes')
end)

step('impact on saving', function()
  edit(common)
  replace('port: 80', 'port: 81')
  vim.cmd('silent write')
  await(diagnostics, '4:0 impact/change', 'File[/etc/web.conf] (web1)')
end)

step('rename of a parameter', function()
  edit(web)
  go_to('Port $port')
  vim.lsp.buf.rename('listen')
  await(text, 'Port $listen', '"é😀 ${listen}"')
  vim.cmd('silent wall')
  await(on_disk('data/nodes/web2.yaml'), 'profile::web::listen: 8080')
  await(on_disk('site/profile/templates/web.conf.erb'), '@listen')
end)

step('rename of a class', function()
  go_to('class profile::web')
  vim.lsp.buf.rename('profile::http::server')
  await(file_name, 'manifests/http/server.pp')
  vim.cmd('silent wall')
  assert(vim.fn.filereadable(web) == 0, 'the old file is still there')
  await(on_disk('site/profile/manifests/http/server.pp'), 'class profile::http::server')
  await(on_disk('manifests/site.pp'), 'include profile::http::server')
  await(on_disk(common), 'profile::http::server::listen: 81')
  edit('manifests/site.pp')
  go_to('profile::http::server')
  vim.lsp.buf.definition()
  await(file_name, 'manifests/http/server.pp')
end)

local function run()
  for _, each in ipairs(steps) do
    local ok, problem = pcall(each.run)
    if not ok then
      io.stderr:write(('FAILED neovim: %s: %s\n'):format(each.name, problem))
      vim.cmd('cquit 1')
    end
    io.stdout:write(('ok  neovim: %s\n'):format(each.name))
  end
  vim.cmd('qall!')
end

vim.api.nvim_create_autocmd('VimEnter', { callback = function() vim.schedule(run) end })
