-- Keeps, undoes and redoes a run, a file of it or a hunk, going by where the cursor is.

local activity = require("tephra.activity")
local change_rows = require("tephra.change_rows")
local changes = require("tephra.changes")
local diff_view = require("tephra.diff_view")
local hub = require("tephra.hub")
local notice = require("tephra.notice")
local questions = require("tephra.questions")
local sync = require("tephra.sync")

local api = vim.api

local M = {}

local CONFLICTS_NAMED = 5

---@alias tephra.Scope "run"|"file"|"hunk"

---This editor's undos, oldest first.
---@type integer[]
local undos = {}
---@type tephra.Question?
local offer_of_rest

---@param run tephra.Run
---@param buf integer
---@return tephra.RunFile?
local function file_in(run, buf)
  return vim.iter(run.files):find(function(file)
    return diff_view.buffer_of(file) == buf
  end)
end

---@param run integer?
---@param file tephra.RunFile?
---@param scope tephra.Scope
---@param side "before"|"after"
---@param line integer
---@return tephra.Part?
local function part_of(run, file, scope, side, line)
  if not file then
    return notice.info(("Nothing of run %d is pending in this file."):format(run))
  end
  local hunk = scope == "hunk" and change_rows.hunk_at(file, side, line) or nil
  if scope == "hunk" and not hunk then
    return notice.info(("No hunk of run %d is under the cursor."):format(run))
  end
  return { run = run, uri = file.uri, hunk = hunk and hunk.id }
end

---@param row tephra.ChangeRow
---@param scope tephra.Scope?
---@return tephra.Part?
local function part_in_row(row, scope)
  local part = row.part
  if scope == "run" then
    return { run = part.run }
  elseif (scope == "file" and not part.uri) or (scope == "hunk" and not part.hunk) then
    return notice.info(("Put the cursor on a %s's row first."):format(scope))
  elseif scope == "file" then
    return { run = part.run, uri = part.uri }
  end
  return part
end

---Note where the cursor is now. The result says, in its turn, which part of a run that is.
---@param scope tephra.Scope? By default the row or the hunk under the cursor, or else the run.
---@return fun(): tephra.Part?
local function aim(scope)
  local row, side, file = changes.row_at_cursor(), diff_view.side_at_cursor()
  local run = side and changes.shown() or activity.run_at_cursor()
  local buf, line, tick = api.nvim_get_current_buf(), vim.fn.line("."), vim.b.changedtick
  return function()
    if row then
      return part_in_row(row, scope)
    end
    scope = scope or (side and "hunk" or "run")
    if scope == "run" then
      return { run = run }
    elseif side == "before" then
      return part_of(run, file, scope, side, line)
    end
    -- The hunks are asked for afresh, since typing moves them.
    sync.update(buf)
    local fresh = changes.fetch(run)
    if fresh and scope == "hunk" and vim.b[buf].changedtick ~= tick then
      return notice.warn("The text has just changed. Look at it, then try again.")
    end
    return fresh and part_of(fresh.run, file_in(fresh, buf), scope, "after", line)
  end
end

---@param command string
---@param part tephra.Part
---@param rest? true
local function send(command, part, rest)
  questions.withdraw(offer_of_rest)
  local narrowing = vim.empty_dict()
  narrowing.uri, narrowing.hunk, narrowing.rest = part.uri, part.hunk, rest
  return hub.await(command, { part.run or vim.NIL, narrowing })
end

---@param refusal { conflicts: { name: string, line: integer }[], cause?: string }
---@return string[]
local function describe(refusal)
  local conflicts, why = refusal.conflicts, refusal.cause and "a conflict" or "later changes"
  local lines = { ("Nothing was undone, because of %s at:"):format(why) }
  for _, conflict in ipairs(vim.list_slice(conflicts, 1, CONFLICTS_NAMED)) do
    lines[#lines + 1] = ("  %s:%d"):format(vim.fn.strtrans(conflict.name), conflict.line)
  end
  local more = #conflicts - CONFLICTS_NAMED
  lines[#lines + 1] = more > 0 and ("  and %d more"):format(more) or nil
  lines[#lines + 1] = refusal.cause and vim.fn.strtrans(refusal.cause) or nil
  return lines
end

---@type fun(part: tephra.Part, rest?: true)
local undo

---@param part tephra.Part
---@param refusal { conflicts: { uri: string, name: string, line: integer }[], rest?: boolean, cause?: string }
local function show_conflict(part, refusal)
  local run, first = changes.fetch(part.run), refusal.conflicts[1]
  if run and #run.files > 0 then
    part.run = run.run
    changes.show(run, function(row)
      local named = row.part.uri == first.uri and (not part.hunk or row.part.hunk == part.hunk)
      return named and row.conflict
    end)
  end
  if not refusal.rest then
    return notice.warn(table.concat(describe(refusal), "\n"))
  end
  offer_of_rest = questions.ask({
    kind = "conflict",
    title = "Tephra",
    lines = describe(refusal),
    hint = ":Tephra accept (Undo the rest) · :Tephra reject",
    border_group = "TephraWarning",
    on_answer = function(accepted)
      if accepted then
        changes.in_turn(function()
          undo(part, true)
        end)
      end
    end,
  })
end

---@param result { op: integer, summary: string }
function M.note_undo(result)
  table.insert(undos, result.op)
  notice.info(("%s · :Tephra redo"):format(result.summary))
end

function undo(part, rest)
  local result = send("tephra.undoRun", part, rest)
  if not result.error then
    M.note_undo(result)
    changes.update({ label = "undone (:Tephra redo)", undo = result.op })
  elseif result.error.conflicts then
    show_conflict(part, result.error)
  end
end

---@param part tephra.Part
local function keep(part)
  local result = send("tephra.keepRun", part)
  if not result.error then
    local what = part.hunk and "a hunk of " or part.uri and "a file of " or ""
    notice.info(("Kept %srun %d."):format(what, result.run))
    changes.update({ label = "kept" })
  end
end

---@param act fun(part: tephra.Part)
---@return fun(scope: tephra.Scope?)
local function at_cursor(act)
  return function(scope)
    local row = changes.row_at_cursor()
    local find_part = aim(scope)
    changes.in_turn(function()
      if row and row.verdict and not scope then
        return notice.info(("That is %s already."):format(row.verdict.undo and "undone" or "kept"))
      end
      local part = find_part()
      if part then
        act(part)
      end
    end)
  end
end

M.undo, M.keep = at_cursor(undo), at_cursor(keep)

---Bring back the row under the cursor, or else what this editor last undid.
function M.redo()
  local row, operation = changes.row_at_cursor(), activity.operation_at_cursor()
  changes.in_turn(function()
    local op = undos[#undos] ---@type integer?
    if row or operation then
      op = row and row.verdict and row.verdict.undo or operation and operation.redo
    end
    if not op then
      return notice.info("There is nothing to redo here.")
    end
    local result = hub.await("tephra.undo", { op })
    -- A conflict may yet be mended. Any other refusal is final.
    if not (result.error and result.error.code == "conflict") then
      undos = vim.tbl_filter(function(other)
        return other ~= op
      end, undos)
    end
    if not result.error then
      notice.info(result.summary)
      changes.update({ redid = op })
    end
  end)
end

function M.forget()
  undos = {}
end

return M
