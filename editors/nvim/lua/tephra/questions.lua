-- Questions for the human: reviews, and offers such as restoring the source of a move.
--
-- They wait in a panel until `:Tephra accept` or `:Tephra reject`, by kind and then oldest first.
-- A prompt would take the keys that the user is typing for an answer.

local clock = require("tephra.clock")
local notice = require("tephra.notice")
local panel = require("tephra.panel")

local api = vim.api

local M = {}

-- About as long as it takes to type an answer.
local ANSWER_MS = 3000

-- Reviews expire, and a conflict follows from the command that the human has just given.
local RANKS = { review = 1, conflict = 2, offer = 3 }

---@class tephra.Question
---@field kind "review"|"conflict"|"offer"
---@field title string
---@field lines string[]
---@field filetype? string
---@field hint string
---@field border_group? string
---@field deadline? number
---@field review_id? any
---@field on_answer? fun(accepted: boolean)

---@type tephra.Question[]
local queue = {}
---@type integer?
local win
---When the question on show last went away unanswered.
local displaced_at = -math.huge

---A panel takes at most half the screen's height, so this one never covers the cursor.
---@return "NE"|"SE"
local function free_corner()
  local row = vim.fn.win_screenpos(0)[1] + vim.fn.winline()
  return row > vim.o.lines / 2 and "NE" or "SE"
end

---@param question tephra.Question
local function footer_of(question)
  if not question.deadline then
    return question.hint
  end
  local seconds = math.max(math.ceil((question.deadline - clock.now()) / 1000), 0)
  return ("%s · %d s left"):format(question.hint, seconds)
end

local function redraw()
  panel.close(win)
  local question = queue[1]
  win = question
    and panel.open({
      title = question.title,
      lines = question.lines,
      filetype = question.filetype,
      footer = footer_of(question),
      border_group = question.border_group,
      corner = free_corner(),
    })
end

---@param question tephra.Question
local function count_down(question)
  if question == queue[1] then
    panel.set_footer(win, footer_of(question))
  end
  if vim.list_contains(queue, question) then
    vim.defer_fn(function()
      count_down(question)
    end, 1000)
  end
end

---@param question tephra.Question
---@return tephra.Question
function M.ask(question)
  local place = #queue + 1
  while place > 1 and RANKS[queue[place - 1].kind] > RANKS[question.kind] do
    place = place - 1
  end
  table.insert(queue, place, question)
  if place == 1 then
    displaced_at = #queue > 1 and vim.uv.now() or displaced_at
    redraw()
  end
  if question.deadline then
    count_down(question)
  end
  return question
end

---Take a question away unanswered, if it is still waiting.
---@param question tephra.Question?
function M.withdraw(question)
  local was_shown = question ~= nil and question == queue[1]
  queue = vim.tbl_filter(function(other)
    return other ~= question
  end, queue)
  if was_shown then
    displaced_at = vim.uv.now()
    redraw()
  end
end

---Call this in a coroutine.
---@param question tephra.Question
---@return boolean accepted
local function await_answer(question)
  local asker = coroutine.running()
  question.on_answer = function(accepted)
    assert(coroutine.resume(asker, accepted))
  end
  M.ask(question)
  return coroutine.yield()
end

---@class tephra.Review
---@field id any
---@field agent string
---@field summary string
---@field label? string
---@field diff string
---@field deadline? number

---@param params tephra.Review
---@return { accepted: boolean }
function M.review(params)
  local label = params.label or params.summary
  local accepted = await_answer({
    kind = "review",
    title = ("%s wants to %s"):format(params.agent, label),
    -- Moving or deleting a whole file has no diff.
    lines = panel.diff_lines(params.diff ~= "" and params.diff or label),
    filetype = "diff",
    hint = ":Tephra accept · :Tephra reject · :Tephra diff to scroll",
    deadline = params.deadline,
    review_id = params.id,
  })
  return { accepted = accepted }
end

---@param params { id: any, reason?: "timeout"|"withdrawn" }
function M.review_ended(params)
  for _, question in ipairs(queue) do
    if question.review_id == params.id then
      -- The hub itself tells of a time-out.
      if params.reason ~= "timeout" then
        local how = params.reason and "Withdrawn" or "Settled elsewhere"
        notice.info(("%s: %s."):format(how, question.title))
      end
      M.withdraw(question)
      return question.on_answer(false)
    end
  end
end

---@param params lsp.ShowMessageRequestParams|{ op?: integer }
---@return lsp.MessageActionItem|vim.NIL
function M.offer(params)
  -- A warning's question is asked from the status, which every editor gets.
  if params.op then
    return vim.NIL
  end
  local action = params.actions[1]
  local accepted = await_answer({
    kind = "offer",
    title = "Tephra",
    lines = vim.split(params.message:gsub("^Tephra: ", ""), "\r?\n"),
    hint = (":Tephra accept (%s) · :Tephra reject"):format(action.title),
  })
  return accepted and action or vim.NIL
end

---@param accepted boolean
function M.answer(accepted)
  local meant_for_another = vim.uv.now() - displaced_at < ANSWER_MS
  displaced_at = -math.huge
  if not queue[1] then
    notice.info("Nothing is waiting for an answer.")
  elseif meant_for_another then
    notice.warn("The question has just changed. Look at this one, then answer again.")
  else
    local question = table.remove(queue, 1)
    redraw()
    question.on_answer(accepted)
  end
end

---Put the cursor in the waiting question, opening its panel again if need be.
---@return boolean found
function M.enter()
  redraw()
  if win then
    api.nvim_set_current_win(win)
  end
  return queue[1] ~= nil
end

---None is answered: the hub asks again about a review that still waits when the editor is back.
function M.forget()
  queue = {}
  redraw()
end

local function dodge_cursor()
  local beside = win and api.nvim_win_is_valid(win) and win ~= api.nvim_get_current_win()
  if win and beside and api.nvim_win_get_config(win).anchor ~= free_corner() then
    vim.schedule(redraw)
  end
end

local group = api.nvim_create_augroup("tephra.questions", {})
api.nvim_create_autocmd(
  { "CursorMoved", "CursorMovedI" },
  { group = group, callback = dodge_cursor }
)
api.nvim_create_autocmd({ "TabEnter", "VimResized", "CmdwinLeave" }, {
  group = group,
  callback = vim.schedule_wrap(redraw),
})

return M
