-- Shows a run's net change in the quickfix list and the diff view, and keeps them up to date.

local List = require("tephra.quickfix")
local activity = require("tephra.activity")
local change_rows = require("tephra.change_rows")
local diff_view = require("tephra.diff_view")
local hub = require("tephra.hub")
local notice = require("tephra.notice")

local M = {}

local TITLE = "Tephra changes · :Tephra keep|undo [hunk|file|run]"
local REFRESH_MS = 200

local list = List.new()
---@type integer?
local shown
---@type tephra.ChangeRow[]
local tree = {}
---@type fun()[]
local tasks = {}
local refresh_due = false

---Run a task that waits for the hub, after all earlier ones. A refresh that overtook a command
---would drop the rows that the command is about to settle.
---@param task fun()
function M.in_turn(task)
  local queue = tasks
  table.insert(queue, task)
  if #queue == 1 then
    coroutine.wrap(function()
      while queue[1] do
        local done, failure = pcall(queue[1])
        if not done then
          notice.warn(tostring(failure))
        end
        table.remove(queue, 1)
      end
    end)()
  end
end

---Call this in a task.
---@param run integer?
---@return tephra.Run?
function M.fetch(run)
  local result = hub.await("tephra.diffRun", { run or vim.NIL })
  return not result.error and result or nil
end

---@param run tephra.Run
---@param verdict tephra.Verdict
local function display(run, verdict)
  tree = change_rows.merge(tree, change_rows.of(run, diff_view.buffer_of), verdict)
  if list:exists() then
    list:fill(change_rows.flatten(tree))
  end
  diff_view.set_files(run.files)
end

---Call this in a task.
---@param verdict tephra.Verdict
function M.update(verdict)
  local run = shown and (diff_view.is_open() or #list:windows() > 0) and M.fetch(shown)
  if run then
    display(run, verdict)
  end
end

---The run or one of its files may have changed.
function M.refresh()
  if shown and not refresh_due then
    refresh_due = true
    vim.defer_fn(function()
      M.in_turn(function()
        refresh_due = false
        if hub.state() == "connected" then
          M.update({})
        end
      end)
    end, REFRESH_MS)
  end
end

---@param run tephra.Run
---@param start_at fun(row: tephra.ChangeRow): boolean? Which row to go to, if not the first hunk.
function M.show(run, start_at)
  -- The answer took a while, and keys that are being typed must not end up in another file.
  if not vim.list_contains({ "n", "c" }, vim.fn.mode(true)) then
    return notice.info(("Run %d is ready for :Tephra changes."):format(run.run))
  end
  tree = diff_view.is_open() and shown == run.run and tree or {}
  shown = run.run
  diff_view.enter(M.refresh)
  list:make_current(TITLE)
  display(run, {})
  local rows, first, wanted = change_rows.flatten(tree), nil, nil
  for line = #rows, 1, -1 do
    first = rows[line].item.valid and line or first
    wanted = rows[line].item.valid and start_at(rows[line]) and line or wanted
  end
  vim.cmd("botright copen " .. math.max(math.min(#rows, math.floor(vim.o.lines / 3)), 3))
  diff_view.enter(M.refresh)
  vim.cmd("silent cc " .. (wanted or first))
end

---@param number integer? By default the run under the cursor in the activity list, or the newest.
function M.open(number)
  number = number or activity.run_at_cursor()
  M.in_turn(function()
    local run = M.fetch(number)
    if run and #run.files == 0 then
      notice.info(("All of run %d has been kept or undone."):format(run.run))
    elseif run then
      M.show(run, function() end)
    end
  end)
end

---The run in the list.
---@return integer?
function M.shown()
  return shown
end

---@return tephra.ChangeRow?
function M.row_at_cursor()
  return list:row_at_cursor()
end

---Whether the cursor is in the list or in one of the diff windows.
function M.has_cursor()
  return list:row_at_cursor() ~= nil or diff_view.side_at_cursor() ~= nil
end

---The hub that knew the run has gone.
function M.forget()
  shown, tree, tasks, refresh_due = nil, {}, {}, false
  if list:exists() then
    list:fill({})
  end
  diff_view.set_files({})
end

return M
