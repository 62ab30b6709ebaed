-- Renames a file or folder for the hub. Its buffers keep their text, undo history and windows.
--
-- `vim.lsp.util.rename` would save each buffer, with the user's unsaved changes and formatters.

local sync = require("tephra.sync")
local turn = require("tephra.turn")

local api = vim.api

local M = {}

---The loaded buffers of a file, or of all files in a folder, each with the rest of its name.
---@param path string
---@return table<integer, string>
local function buffers_within(path)
  local found = {}
  for _, buf in ipairs(api.nvim_list_bufs()) do
    local name = api.nvim_buf_get_name(buf)
    if api.nvim_buf_is_loaded(buf) and (name == path or vim.startswith(name, path .. "/")) then
      found[buf] = name:sub(#path + 1)
    end
  end
  return found
end

---After `:file`, `:write` refuses with E13 until a forced write. This one writes nothing.
---@param buf integer
local function adopt_file(buf)
  local no_write = api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, command = "" })
  api.nvim_buf_call(buf, function()
    vim.cmd("silent! write!")
  end)
  api.nvim_del_autocmd(no_write)
end

---@param buf integer
---@param path string
local function rename_buffer(buf, path)
  local old_name, clients = api.nvim_buf_get_name(buf), vim.lsp.get_clients({ bufnr = buf })
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  api.nvim_buf_set_name(buf, path)
  adopt_file(buf)
  for _, client in ipairs(clients) do
    vim.lsp.buf_attach_client(buf, client.id)
  end
  -- Neovim keeps the old name as a new, unloaded buffer.
  for _, other in ipairs(api.nvim_list_bufs()) do
    if api.nvim_buf_get_name(other) == old_name and not api.nvim_buf_is_loaded(other) then
      api.nvim_buf_delete(other, {})
    end
  end
  sync.update(buf)
end

---@param change lsp.RenameFile
---@param deadline number
---@return string? refusal
function M.attempt(change, deadline)
  local old, new = vim.uri_to_fname(change.oldUri), vim.uri_to_fname(change.newUri)
  local current = api.nvim_get_current_buf()
  if not turn.await(buffers_within(old)[current] and current or -1, deadline) then
    return "expired"
  end
  if vim.uv.fs_lstat(new) or next(buffers_within(new)) then
    return "the new name is taken"
  end
  local buffers = buffers_within(old)
  for buf in pairs(buffers) do
    sync.note_identity(buf)
  end
  local _, failure = vim.uv.fs_rename(old, new)
  if failure then
    return failure
  end
  for buf, rest in pairs(buffers) do
    rename_buffer(buf, new .. rest)
  end
end

return M
