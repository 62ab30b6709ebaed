-- Applies the hub's edits: exactly, as one undo step, or not at all.
--
-- Neovim's own handler says yes to an edit that it skipped, and adjusts the end of the file.

local final_newline = require("tephra.final_newline")
local rename = require("tephra.rename")
local selection = require("tephra.selection")
local sync = require("tephra.sync")
local text = require("tephra.text")
local turn = require("tephra.turn")

local api = vim.api

local M = {}

---One edit in the buffer's terms. The row after the last is where a terminated file ends.
---@class tephra.Splice
---@field row integer
---@field column integer
---@field end_row integer
---@field end_column integer
---@field lines string[]

---@param document tephra.Document
---@param edit lsp.TextEdit
---@return tephra.Splice
local function splice_of(document, edit)
  local buf, shape = document.buf, document.shape
  local row, column = text.locate(buf, shape, edit.range.start)
  local end_row, end_column = text.locate(buf, shape, edit.range["end"])
  local lines = text.split(edit.newText, shape)
  return { row = row, column = column, end_row = end_row, end_column = end_column, lines = lines }
end

---@param buf integer
---@param splice tephra.Splice
local function replace(buf, splice)
  local lines = splice.lines
  if splice.column == 0 and splice.end_column == 0 and lines[#lines] == "" then
    -- As whole lines, so that marks, folds and cursors on the next line stay with it.
    lines[#lines] = nil
    api.nvim_buf_set_lines(buf, splice.row, splice.end_row, true, lines)
  else
    api.nvim_buf_set_text(buf, splice.row, splice.column, splice.end_row, splice.end_column, lines)
  end
end

---Replace the end of the text, where a final newline is an option and not a line.
---@param buf integer
---@param count integer
---@param splice tephra.Splice
local function replace_end(buf, count, splice)
  local lines = splice.lines
  local terminated = lines[#lines] == "" and (#lines > 1 or splice.column == 0)
  if terminated then
    lines[#lines] = nil
  end
  if splice.row == count or #lines == 0 then
    api.nvim_buf_set_lines(buf, splice.row, count, true, lines)
  else
    local end_column = #text.line(buf, count - 1)
    api.nvim_buf_set_text(buf, splice.row, splice.column, count - 1, end_column, lines)
  end
  vim.bo[buf].endofline = terminated
end

---@param buf integer
---@param shape tephra.Shape
---@param splice tephra.Splice
local function reaches_end(buf, shape, splice)
  local last = shape.count - 1
  return splice.end_row > last
    or (
      not shape.terminated
      and splice.end_row == last
      and splice.end_column >= #text.line(buf, last)
    )
end

---Without this, an edit would join the undo step of what is being typed.
---@param buf integer
local function close_undo_step(buf)
  api.nvim_buf_call(buf, function()
    vim.cmd("noautocmd let &l:undolevels = &l:undolevels")
  end)
end

---@param document tephra.Document
---@param edits lsp.TextEdit[]
local function perform(document, edits)
  local buf, shape = document.buf, document.shape
  local splices = vim.tbl_map(function(edit)
    return splice_of(document, edit)
  end, edits)
  local at_end = reaches_end(buf, shape, splices[#splices]) and table.remove(splices)
  close_undo_step(buf)
  if at_end then
    final_newline.remember(buf)
    replace_end(buf, shape.count, at_end)
  end
  for index = #splices, 1, -1 do
    replace(buf, splices[index])
  end
  close_undo_step(buf)
  if at_end then
    final_newline.remember(buf)
  end
end

---@param change lsp.TextDocumentEdit
---@param deadline number
---@return string? refusal
local function attempt(change, deadline)
  local uri = change.textDocument.uri
  local document = sync.find(uri)
  if document and not turn.await(document.buf, deadline) then
    return "expired"
  end
  document = sync.find(uri)
  if not document or document.version ~= change.textDocument.version then
    return "stale"
  end
  if vim.bo[document.buf].readonly or not vim.bo[document.buf].modifiable then
    return "the buffer is read-only"
  end
  selection.keep_during(document.buf, function()
    perform(document, change.edits)
  end)
end

---@param params { edit: lsp.WorkspaceEdit, deadline: number }
---@return lsp.ApplyWorkspaceEditResult
function M.apply(params)
  local change = params.edit.documentChanges[1]
  local refusal
  if change.kind == "rename" then
    refusal = rename.attempt(change --[[@as lsp.RenameFile]], params.deadline)
  else
    refusal = attempt(change --[[@as lsp.TextDocumentEdit]], params.deadline)
    -- The hub must see every change before the answer.
    sync.find(change.textDocument.uri)
  end
  return { applied = refusal == nil, failureReason = refusal }
end

return M
