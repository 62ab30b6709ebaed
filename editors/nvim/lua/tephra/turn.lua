-- Waits for a moment at which a buffer can change without upsetting a command in progress.

local clock = require("tephra.clock")

local M = {}

local POLL_MS = 15

---Each of these holds on to line numbers, and would go on to use them on the changed text.
---@param buf integer
local function is_busy(buf)
  -- An autocommand that lets us run is waiting for something, such as a formatter's edits.
  if vim.fn.state("x") ~= "" then
    return true
  end
  if buf ~= vim.api.nvim_get_current_buf() then
    return false
  end
  local mode = vim.api.nvim_get_mode().mode
  local completing, operator = vim.fn.state("a") ~= "", vim.startswith(mode, "no")
  local prompt = vim.startswith(mode, "r")
    or not vim.list_contains({ "", ":" }, vim.fn.getcmdtype())
  return completing or operator or prompt
end

---Call this in a coroutine.
---@param buf integer
---@param deadline number In milliseconds since the epoch.
---@return boolean in_time
function M.await(buf, deadline)
  local waiting = coroutine.running()
  while clock.now() < deadline do
    if not is_busy(buf) then
      return true
    end
    vim.defer_fn(function()
      assert(coroutine.resume(waiting))
    end, POLL_MS)
    coroutine.yield()
  end
  return false
end

return M
