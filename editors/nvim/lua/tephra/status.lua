-- Which agents are connected, whether they are paused, and how many warnings stand.

local M = {}

---@type string[]
M.agents = {}
M.paused = false
M.warnings = 0

---@param params { agents: string[], paused: boolean, warnings?: tephra.Warning[] }
function M.update(params)
  M.agents, M.paused, M.warnings = params.agents, params.paused, #(params.warnings or {})
  vim.api.nvim_exec_autocmds("User", { pattern = "TephraStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---@return string
function M.describe()
  local names = #M.agents > 0 and table.concat(M.agents, ", ") or "no agents"
  -- Agents choose their own names, and some status lines would run a "%{...}" in one.
  local text = names:gsub("[%%%c]", "_") .. (M.paused and " (paused)" or "")
  local warnings = (" · %d warning%s"):format(M.warnings, M.warnings == 1 and "" or "s")
  return M.warnings > 0 and text .. warnings or text
end

---@return string
function M.item()
  return (#M.agents > 0 or M.paused or M.warnings > 0) and "Tephra: " .. M.describe() or ""
end

return M
