-- The subcommands of `:Tephra`.

local activity = require("tephra.activity")
local hub = require("tephra.hub")
local notice = require("tephra.notice")
local panel = require("tephra.panel")
local questions = require("tephra.questions")
local session = require("tephra.session")
local settings = require("tephra.settings")
local share = require("tephra.share")
local status = require("tephra.status")

local M = {}

---@class tephra.Subcommand
---@field run fun(argument: string?, call: vim.api.keyset.create_user_command.command_args)
---@field takes? "op"|"name"|string[] Its one optional argument.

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

local function undo(op)
  hub.command("tephra.undo", { tonumber(op) or activity.op_at_cursor() }, function(result)
    notice.info(result.summary)
  end)
end

local function diff(op)
  op = tonumber(op) or activity.op_at_cursor()
  if op or not questions.enter() then
    activity.diff(op)
  end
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
  clear = { run = clear },
  diff = { run = diff, takes = "op" },
  follow = switch("follow"),
  messages = { run = show_messages },
  pause = plain("tephra.pause", "Agents cannot edit here until :Tephra resume."),
  reject = answer(false),
  restart = { run = session.restart },
  resume = plain("tephra.resume", "Agents can edit again."),
  review = switch("review"),
  share = { run = share.run, takes = "name" },
  status = { run = show_status },
  undo = { run = undo, takes = "op" },
}

local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

---@param takes "op"|"name"|string[]|nil
---@param argument string
local function fits(takes, argument)
  if type(takes) == "table" then
    return vim.list_contains(takes, argument)
  end
  return takes == "name" or (takes == "op" and argument:find("^%d+$") ~= nil)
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
    local usage = type(takes) == "table" and table.concat(takes, "|") or takes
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
  local choices = #words == 1 and NAMES or type(takes) == "table" and takes or {}
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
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
