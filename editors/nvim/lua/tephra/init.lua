-- The plugin's public functions. Every other module is private.

local M = {}

local started = false

local HIGHLIGHTS = {
  TephraPasted = "DiffAdd",
  TephraPastedLabel = "Added",
  TephraCut = "Removed",
  TephraMoved = "Changed",
  TephraHint = "Comment",
  TephraWarning = "WarningMsg",
}

local function start()
  started = true
  for group, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
  require("tephra.commands").define()
  require("tephra.mappings").define()
  -- Not at once: another call of `setup` may be about to name the program.
  vim.schedule(require("tephra.session").start)
end

---Start the plugin, unless it has started, and change the given settings.
---@param settings? tephra.Settings
function M.setup(settings)
  vim.g.loaded_tephra = true
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.notify_once("Tephra needs Neovim 0.11 or later.", vim.log.levels.WARN)
  end
  if not started then
    start()
  end
  require("tephra.session").configure(settings or {})
end

---Text for a status line, such as "Tephra: claude-code (paused)". Empty with nothing to report.
---@return string
function M.status()
  return require("tephra.status").item()
end

return M
