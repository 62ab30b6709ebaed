-- Starts the Neovim plugin for a plugin manager. See ../lua/tephra.lua.

if not vim.g.loaded_tephra then
  require("tephra").setup()
end
