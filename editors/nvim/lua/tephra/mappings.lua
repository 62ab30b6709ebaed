-- The <Plug> mappings, for the user's own keys.

local M = {}

-- Each is a subcommand, with hyphens for its spaces.
local NAMES = {
  "changes",
  "keep",
  "keep-run",
  "keep-file",
  "keep-hunk",
  "undo",
  "undo-run",
  "undo-file",
  "undo-hunk",
  "redo",
  "accept",
  "reject",
}

function M.define()
  for _, name in ipairs(NAMES) do
    local command = "Tephra " .. name:gsub("-", " ")
    local keys = ("<Cmd>%s<CR>"):format(command)
    vim.keymap.set("n", ("<Plug>(tephra-%s)"):format(name), keys, { desc = command })
  end
end

return M
