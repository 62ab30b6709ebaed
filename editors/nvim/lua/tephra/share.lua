-- Hands selected text to agents in a shared slot, using no register.

local hub = require("tephra.hub")
local notice = require("tephra.notice")
local sync = require("tephra.sync")
local text = require("tephra.text")

local fn = vim.fn

local M = {}

local BLOCKWISE = "\22"

---The selection that a command was given: its kind, as from `visualmode()`, and its two ends.
---@param call vim.api.keyset.create_user_command.command_args
---@return string, integer[], integer[]
local function selection(call)
  -- A <Cmd> mapping leaves Visual mode on, and gives no range.
  if call.range == 0 and fn.mode():find("^[vV\22]") then
    return fn.mode(), fn.getpos("v"), fn.getpos(".")
  end
  if call.range == 2 and call.line1 == fn.line("'<") and call.line2 == fn.line("'>") then
    return fn.visualmode(), fn.getpos("'<"), fn.getpos("'>")
  end
  return "V", { 0, call.line1, 1, 0 }, { 0, call.line2, 1, 0 }
end

---@param document tephra.Document
---@param kind string
---@param from integer[]
---@param to integer[]
---@return lsp.Range
local function range_of(document, kind, from, to)
  local buf, shape = document.buf, document.shape
  local rows = fn.getregionpos(from, to, { type = kind })
  local first, last = rows[1][1], rows[#rows][2]
  local length = #text.line(buf, last[2] - 1)
  local takes_ending = vim.iter({ from, to }):any(function(side)
    return side[2] == last[2] and side[3] > length
  end)
  local whole_line = kind == "V" or (takes_ending and vim.o.selection == "inclusive")
  return {
    start = text.position(buf, shape, first[2] - 1, math.max(first[3] - 1, 0)),
    ["end"] = whole_line and text.position(buf, shape, last[2], 0)
      or text.position(buf, shape, last[2] - 1, last[3]),
  }
end

---@param document tephra.Document
---@param from integer[]
---@param to integer[]
---@return lsp.Range[]
local function rows_of_block(document, from, to)
  local buf, shape = document.buf, document.shape
  return vim.tbl_map(function(ends)
    local first, last = ends[1], ends[2]
    return {
      start = text.position(buf, shape, first[2] - 1, math.max(first[3] - 1, 0)),
      ["end"] = text.position(buf, shape, last[2] - 1, last[3]),
    }
  end, fn.getregionpos(from, to, { type = BLOCKWISE }))
end

---@param name string? The slot, `@selection` by default.
---@param call vim.api.keyset.create_user_command.command_args
function M.run(name, call)
  local kind, from, to = selection(call)
  local document = sync.update(vim.api.nvim_get_current_buf())
  if not document then
    return notice.warn("Only text in a file can be shared, and only while connected.")
  end
  local selected = kind == BLOCKWISE and rows_of_block(document, from, to)
    or range_of(document, kind, from, to)
  local arguments = { document.uri, selected, name }
  hub.command("tephra.share", arguments, function(slot)
    local plural = slot.lines == 1 and "" or "s"
    notice.info(("Shared %d line%s as %s."):format(slot.lines, plural, slot.slot))
  end)
end

return M
