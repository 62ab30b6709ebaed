-- Keeps the hub's copy of every file buffer equal to the buffer.
--
-- Events only note which lines changed. `update` then reads those lines and sends them, so a
-- keystroke costs one line however long the file is.

local final_newline = require("tephra.final_newline")
local hub = require("tephra.hub")
local hunks = require("tephra.hunks")
local identity = require("tephra.identity")
local text = require("tephra.text")

local api = vim.api

local M = {}

-- Past this many scattered changes, as from `:global`, it is cheaper to send the whole text.
local MAX_HUNKS = 200

---@class tephra.Document
---@field buf integer
---@field path string
---@field uri string
---@field version integer
---@field shape tephra.Shape As the hub last heard it.
---@field hunks? tephra.Hunk[] Changes not yet sent; nil when the whole text is due.
---@field unsaved? boolean As the hub last heard it.
---@field renamed? boolean After `:file` with no rename on disk, it is unsaved whatever 'modified' says.
---@field inodes table<string, string> By which its file is known after a rename.
---@field scheduled? boolean
---@field disk_stamp? string The file's state when the hub last compared it with this buffer.

---@type table<integer, tephra.Document>
local documents = {}
-- One count for all buffers, so that a file opened again never repeats a version.
local last_version = 0
---@type lsp.FileRename?
local last_rename

local function next_version()
  last_version = last_version + 1
  return last_version
end

---@return string? path Nil for a terminal, a help page, a plugin's URL and the like.
local function file_of(buf)
  if api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" then
    local name = api.nvim_buf_get_name(buf)
    return name ~= "" and not name:find("^%a[%w+.-]*://") and name or nil
  end
end

---@param document tephra.Document
local function close(document)
  if documents[document.buf] == document then
    documents[document.buf] = nil
    hub.notify("textDocument/didClose", { textDocument = { uri = document.uri } })
  end
end

---@param document tephra.Document
local function listen(document)
  local buf = document.buf
  ---@return boolean detach
  local function changed(_, _, _, first, old_last, new_last)
    local few = first and document.hunks and #document.hunks < MAX_HUNKS
    document.hunks = few and hunks.add(document.hunks, first, old_last, new_last) or nil
    if not document.scheduled then
      document.scheduled = true
      vim.schedule(function()
        document.scheduled = false
        M.update(buf)
      end)
    end
    return documents[buf] ~= document
  end
  api.nvim_buf_attach(buf, false, {
    on_lines = changed,
    on_reload = function()
      changed()
    end,
    on_detach = function()
      close(document)
    end,
  })
end

---@return tephra.Document
local function open(buf, path)
  local shape, uri, version = text.shape(buf), vim.uri_from_fname(path), next_version()
  local document = { buf = buf, path = path, uri = uri, version = version, shape = shape }
  document.hunks, document.inodes = {}, identity.of(path)
  documents[buf] = document
  listen(document)
  hub.notify("textDocument/didOpen", {
    textDocument = {
      uri = uri,
      version = version,
      languageId = vim.bo[buf].filetype,
      text = text.read(buf, shape, 0, shape.count),
    },
  })
  return document
end

---@param document tephra.Document
---@return boolean sent
local function send_changes(document)
  local buf, pending = document.buf, document.hunks
  if not pending or #pending > 0 then
    final_newline.follow_undo(buf)
  end
  local shape = text.shape(buf)
  local changes = pending
      and hunks.suffice(pending, document.shape, shape)
      and hunks.changes(pending, buf, shape)
    or { { text = text.read(buf, shape, 0, shape.count) } }
  if #changes == 0 then
    return false
  end
  document.hunks, document.shape, document.version = {}, shape, next_version()
  hub.notify("textDocument/didChange", {
    textDocument = { uri = document.uri, version = document.version },
    contentChanges = changes,
  })
  return true
end

---@param document tephra.Document
---@param path string The buffer's new name.
---@return boolean renamed Whether its file has that name now.
local function report_rename(document, path)
  local rename = identity.rename(document.inodes, document.path, path)
  -- Each buffer in a renamed folder finds the same rename.
  if rename and not vim.deep_equal(rename, last_rename) then
    hub.notify("workspace/didRenameFiles", { files = { rename } })
    last_rename = rename
    vim.schedule(function()
      last_rename = nil
    end)
  end
  return rename ~= nil
end

---Tell the hub whatever it does not yet know about a buffer.
---@param buf integer
---@return tephra.Document? document Nil if the buffer is no file, or there is no hub.
function M.update(buf)
  local document, path = documents[buf], hub.state() == "connected" and file_of(buf) or nil
  local renamed = false
  if document and document.path ~= path then
    renamed = not (path and report_rename(document, path)) or document.renamed == true
    close(document)
  end
  if not path then
    return nil
  end
  document = documents[buf] or open(buf, path)
  document.renamed = document.renamed or renamed
  local changed = send_changes(document)
  local unsaved = vim.bo[buf].modified or document.renamed == true
  if unsaved ~= document.unsaved or (changed and not unsaved) then
    document.unsaved = unsaved
    local state = { uri = document.uri, version = document.version, unsaved = unsaved }
    hub.notify("tephra/bufferState", state)
  end
  return document
end

function M.update_all()
  for _, buf in ipairs(api.nvim_list_bufs()) do
    M.update(buf)
  end
end

---The open document with this URI, brought up to date.
---@param uri string
---@return tephra.Document?
function M.find(uri)
  for buf, document in pairs(documents) do
    if document.uri == uri then
      return M.update(buf) == document and document or nil
    end
  end
end

---The buffer has just been written to its file, or read from it.
---@param buf integer
---@param reloaded? boolean
function M.matches_disk(buf, reloaded)
  local document = M.update(buf)
  if document then
    document.renamed, document.disk_stamp = false, nil
    document.inodes = identity.of(document.path)
    M.update(buf)
    local params = { textDocument = { uri = document.uri }, reloaded = reloaded }
    hub.notify("textDocument/didSave", params)
  end
end

---Look at the buffer's file afresh, as another program may have replaced it.
---@param buf integer
function M.note_identity(buf)
  local document = M.update(buf)
  if document then
    document.inodes = identity.of(document.path)
  end
end

---@param params { uri: string }
function M.resend(params)
  local document = M.find(params.uri)
  if document then
    document.hunks = nil
    M.update(document.buf)
  end
end

---@return integer
function M.count()
  return vim.tbl_count(documents)
end

function M.start()
  local group = api.nvim_create_augroup("tephra.sync", {})
  local function on(events, pattern, handler)
    api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      callback = function(event)
        handler(event.buf ~= 0 and event.buf or api.nvim_get_current_buf(), event.match)
      end,
    })
  end
  -- SafeState catches what fires no event of its own, such as `:noautocmd write`.
  on({ "BufNewFile", "BufFilePost", "BufEnter", "SafeState" }, "*", M.update)
  -- Not at once: the option may be one part of a larger change.
  local update_soon = vim.schedule_wrap(M.update)
  on("OptionSet", { "fileformat", "endofline", "binary", "buftype", "modified" }, update_soon)
  on("BufReadPost", "*", function(buf)
    final_newline.forget(buf)
    -- A reload is still under way here, and reports its change afterwards.
    vim.schedule(function()
      M.matches_disk(buf, true)
    end)
  end)
  on("BufWritePost", "*", function(buf, written)
    if written == file_of(buf) then
      final_newline.note_write(buf)
      M.matches_disk(buf)
    end
  end)
  M.update_all()
end

function M.stop()
  api.nvim_create_augroup("tephra.sync", {})
  documents = {}
end

return M
