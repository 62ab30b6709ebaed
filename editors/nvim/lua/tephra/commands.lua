-- The subcommands of `:Tephra`.

local activity = require("tephra.activity")
local changes = require("tephra.changes")
local hub = require("tephra.hub")
local notice = require("tephra.notice")
local panel = require("tephra.panel")
local questions = require("tephra.questions")
local session = require("tephra.session")
local settings = require("tephra.settings")
local share = require("tephra.share")
local status = require("tephra.status")
local verdicts = require("tephra.verdicts")

local M = {}

---@class tephra.Subcommand
---@field run fun(argument: string?, call: vim.api.keyset.create_user_command.command_args)
---@field takes? string[] What its one optional argument may be: words, or placeholders.

local PLACEHOLDERS = { op = "^%d+$", number = "^%d+$", name = "" }

local function on_or_off(value)
  return value and "on" or "off"
end

---@param name "follow"|"review"
---@return tephra.Subcommand
local function switch(name)
  return {
    takes = { "on", "off" },
    run = function(wanted)
      local value = wanted == "on" or (wanted == nil and not settings.current[name])
      session.configure({ [name] = value })
      notice.info(("%s is %s."):format(name:gsub("^.", string.upper), on_or_off(value)))
    end,
  }
end

---@param command string
---@param report string
---@return tephra.Subcommand
local function plain(command, report)
  return {
    run = function()
      hub.command(command, {}, function()
        notice.info(report)
      end)
    end,
  }
end

---@param accepted boolean
---@return tephra.Subcommand
local function answer(accepted)
  return {
    run = function()
      questions.answer(accepted)
    end,
  }
end

---@param op integer?
local function undo_operation(op)
  hub.command("tephra.undo", { op }, verdicts.note_undo)
end

local function undo(what)
  if tonumber(what) then
    undo_operation(tonumber(what))
  elseif what or changes.has_cursor() then
    verdicts.undo(what)
  else
    activity.with_op_at_cursor(undo_operation)
  end
end

---@param op integer?
local function diff_operation(op)
  if op or not questions.enter() then
    activity.diff(op)
  end
end

local function diff(op)
  if op then
    diff_operation(tonumber(op))
  else
    activity.with_op_at_cursor(diff_operation)
  end
end

local function show_changes(number)
  changes.open(tonumber(number))
end

local function clear()
  hub.command("tephra.clear", {})
end

local function show_status()
  local now = settings.current
  local state = hub.state() == "connected" and "Connected: " .. status.describe() or "Not connected"
  local summary = "%s\nsave %s · follow %s · review %s"
  notice.info(summary:format(state, now.save, on_or_off(now.follow), on_or_off(now.review)))
end

local function show_messages()
  local lines = vim.split(table.concat(notice.log, "\n"), "\n")
  vim.api.nvim_open_win(panel.buffer(lines), true, { split = "below", win = -1, height = 10 })
end

---@type table<string, tephra.Subcommand>
local SUBCOMMANDS = {
  accept = answer(true),
  activity = { run = activity.open },
  changes = { run = show_changes, takes = { "number" } },
  clear = { run = clear },
  diff = { run = diff, takes = { "op" } },
  follow = switch("follow"),
  keep = { run = verdicts.keep, takes = { "hunk", "file", "run" } },
  messages = { run = show_messages },
  pause = plain("tephra.pause", "Agents cannot edit here until :Tephra resume."),
  redo = { run = verdicts.redo },
  reject = answer(false),
  restart = { run = session.restart },
  resume = plain("tephra.resume", "Agents can edit again."),
  review = switch("review"),
  share = { run = share.run, takes = { "name" } },
  status = { run = show_status },
  undo = { run = undo, takes = { "op", "hunk", "file", "run" } },
}

local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

---@param takes string[]?
---@param argument string
local function fits(takes, argument)
  return vim.iter(takes or {}):any(function(choice)
    return argument:find(PLACEHOLDERS[choice] or ("^%s$"):format(choice)) ~= nil
  end)
end

---@param call vim.api.keyset.create_user_command.command_args
local function run(call)
  local name, argument = call.fargs[1] or "status", call.fargs[2]
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    return notice.warn(("There is no :Tephra %s. Try: %s."):format(name, table.concat(NAMES, ", ")))
  end
  local takes = subcommand.takes
  if #call.fargs > 2 or (argument and not fits(takes, argument)) then
    local usage = takes and table.concat(takes, "|")
    return notice.warn(
      ("Usage: :Tephra %s%s"):format(name, usage and (" [%s]"):format(usage) or "")
    )
  end
  subcommand.run(argument, call)
end

---@param lead string
---@param line string
---@param column integer
---@return string[]
local function complete(lead, line, column)
  local words = vim.split(line:sub(1, column):match("Te?p?h?r?a?%s+(.*)") or "", "%s+")
  local takes = #words == 2 and vim.tbl_get(SUBCOMMANDS, words[1], "takes")
  local choices = #words == 1 and NAMES or takes or {}
  return vim.tbl_filter(function(choice)
    return not PLACEHOLDERS[choice] and vim.startswith(choice, lead)
  end, choices)
end

function M.define()
  vim.api.nvim_create_user_command("Tephra", run, {
    desc = "Watch, undo and steer agents' edits",
    nargs = "*",
    range = true,
    complete = complete,
  })
end

return M
