-- The clock by which the hub sets its deadlines.

local M = {}

---@return number milliseconds Since the epoch.
function M.now()
  local seconds, microseconds = vim.uv.gettimeofday()
  return assert(seconds) * 1000 + microseconds / 1000
end

return M
