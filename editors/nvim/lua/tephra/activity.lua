-- The history of agents' operations as a quickfix list, and their diffs.

local List = require("tephra.quickfix")
local hub = require("tephra.hub")
local notice = require("tephra.notice")
local panel = require("tephra.panel")

local M = {}

local TITLE = "Tephra activity"

---@class tephra.Operation
---@field op integer
---@field run? integer
---@field agent string
---@field human? true
---@field time string
---@field label? string
---@field summary string
---@field undone boolean
---@field undoable boolean
---@field undoes? integer[]
---@field redo? integer
---@field kept? true
---@field files { uri: string, line: integer }[]

---@class tephra.RefusedEdit
---@field time string
---@field agent string
---@field label string
---@field reason string

---@class tephra.History
---@field operations tephra.Operation[]
---@field refused? tephra.RefusedEdit[]

local list = List.new()

---@param operation tephra.Operation
local function operation_row(operation)
  local file = operation.files[1]
  local text = ("#%d %s · %s%s%s"):format(
    operation.op,
    operation.label or operation.summary,
    operation.human and "you" or operation.agent,
    operation.run and (", run %d"):format(operation.run) or "",
    operation.undone and " · undone (:Tephra redo)" or operation.kept and " · kept" or ""
  )
  local item = { filename = file and vim.uri_to_fname(file.uri), lnum = file and file.line }
  item.text = text
  return { key = "#" .. operation.op, item = item, time = operation.time, operation = operation }
end

---@param edit tephra.RefusedEdit
local function refused_row(edit)
  local text = ("Refused (%s): %s · %s"):format(edit.reason, edit.label, edit.agent)
  return { key = edit.time .. text, item = { text = text }, time = edit.time }
end

---Newest first. An undo has no row: it shows in the rows of what it undid.
---@param history tephra.History
---@return tephra.Row[]
local function rows_of(history)
  local rows, refused, next_refused = {}, history.refused or {}, 1
  local function add_refused_since(time)
    while refused[next_refused] and refused[next_refused].time >= time do
      rows[#rows + 1], next_refused = refused_row(refused[next_refused]), next_refused + 1
    end
  end
  for _, operation in ipairs(history.operations) do
    add_refused_since(operation.time)
    rows[#rows + 1] = #(operation.undoes or {}) == 0 and operation_row(operation) or nil
  end
  add_refused_since("")
  return rows
end

---@param use fun(history: tephra.History)
local function with_history(use)
  hub.command("tephra.history", {}, use)
end

---@return tephra.Operation?
function M.operation_at_cursor()
  return (list:row_at_cursor() or {}).operation
end

---@return integer?
function M.run_at_cursor()
  return (M.operation_at_cursor() or {}).run
end

---Call `use` with the operation under the cursor in the list or in a diff, or elsewhere with nil.
---@param use fun(op: integer?)
function M.with_op_at_cursor(use)
  local row = list:row_at_cursor()
  if row and not row.operation then
    return notice.info("That edit was refused, so it changed nothing.")
  end
  use(row and row.operation.op or vim.b.tephra_op)
end

function M.refresh()
  if list:exists() then
    with_history(function(history)
      list:fill(rows_of(history))
    end)
  end
end

function M.open()
  with_history(function(history)
    local rows = rows_of(history)
    if #rows == 0 then
      return notice.info("No agent has done anything here yet.")
    end
    list:make_current(TITLE)
    list:fill(rows)
    vim.cmd("botright copen")
  end)
end

---@param op integer
local function open_diff(op)
  hub.command("tephra.diff", { op }, function(result)
    if result.diff == "" then
      return notice.info(("Operation %d changed no text."):format(op))
    end
    local buf = panel.buffer(panel.diff_lines(result.diff), "diff")
    vim.b[buf].tephra_op = op
    vim.api.nvim_open_win(buf, true, { split = "above", win = -1 })
  end)
end

---@param op integer? By default the newest edit that can be undone.
function M.diff(op)
  if op then
    return open_diff(op)
  end
  with_history(function(history)
    for _, operation in ipairs(history.operations) do
      if operation.undoable then
        return open_diff(operation.op)
      end
    end
    notice.info("There is no agent edit to show.")
  end)
end

return M
