-- Plugin managers put a repository's root on the runtime path. The plugin is in editors/nvim.

local here = debug.getinfo(1, "S").source:sub(2)
local plugin = vim.fs.joinpath(vim.fn.fnamemodify(here, ":p:h:h"), "editors", "nvim")

vim.opt.runtimepath:prepend(vim.fn.escape(plugin, ","))

-- They make help tags only for the root, too.
local doc = vim.fs.joinpath(plugin, "doc")
if vim.fn.getftime(doc .. "/tags") < vim.fn.getftime(doc .. "/tephra.txt") then
  vim.cmd("silent! helptags " .. vim.fn.fnameescape(doc))
end

return dofile(vim.fs.joinpath(plugin, "lua", "tephra", "init.lua"))
