if not vim.g.loaded_tephra then
  require("tephra").setup()
end
