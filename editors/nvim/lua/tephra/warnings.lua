-- Moves whose text is in neither file, or in both. Each stays on the screen until it is settled.

local hub = require("tephra.hub")
local notice = require("tephra.notice")
local questions = require("tephra.questions")

local M = {}

local HINTS = {
  lost = ":Tephra accept (Restore) · :Tephra reject (Leave it cut)",
  doubled = ":Tephra accept (Remove the copy) · :Tephra reject (Keep both)",
}

---@class tephra.Warning
---@field op integer
---@field kind "lost"|"doubled"
---@field message string

---By operation.
---@type table<integer, tephra.Question>
local asked = {}

---@param warning tephra.Warning
local function ask(warning)
  local question = {
    kind = "offer",
    title = "Tephra",
    lines = vim.split(warning.message, "\r?\n"),
    hint = HINTS[warning.kind],
    border_group = "TephraWarning",
  }
  question.on_answer = coroutine.wrap(function(accepted)
    local result = hub.await(accepted and "tephra.restore" or "tephra.dismiss", { warning.op })
    if result.summary then
      notice.info(result.summary)
    elseif result.error and asked[warning.op] == question then
      ask(warning)
    end
  end)
  asked[warning.op] = questions.ask(question)
end

---@param warnings tephra.Warning[] All that stand.
function M.update(warnings)
  local standing = {}
  for _, warning in ipairs(warnings) do
    standing[warning.op] = true
    if not asked[warning.op] then
      ask(warning)
    end
  end
  for op, question in pairs(asked) do
    if not standing[op] then
      asked[op] = nil
      questions.withdraw(question)
    end
  end
end

return M
