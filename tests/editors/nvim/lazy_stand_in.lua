-- Stands in for lazy.nvim 11, which no package registry carries. It does to the runtime path what
-- lazy.nvim does, in the same order, and finds the module to set up in the same way.

local M = {}

local function source_plugins(folder)
  for _, script in ipairs(vim.fn.glob(folder .. "/plugin/**/*.{lua,vim}", true, true)) do
    vim.cmd.source(script)
  end
end

local function load(spec)
  local folder = spec.dir or vim.fn.stdpath("data") .. "/lazy/" .. spec.name
  if not vim.uv.fs_stat(folder) then
    assert(vim.system({ "git", "clone", spec.url, folder }):wait().code == 0)
  end
  local path = vim.api.nvim_get_runtime_file("", true)
  table.insert(path, 2, folder)
  vim.opt.runtimepath = path
  source_plugins(folder)
  if spec.opts then
    local modules = vim.fn.glob(folder .. "/lua/*", true, true)
    assert(#modules == 1, "Lua module not found")
    require(vim.fn.fnamemodify(modules[1], ":t:r")).setup(spec.opts)
  end
end

function M.setup(specs)
  vim.loader.enable()
  vim.go.packpath, vim.go.loadplugins = vim.env.VIMRUNTIME, false
  vim.opt.runtimepath = {
    vim.fn.stdpath("config"),
    vim.fn.stdpath("data") .. "/site",
    vim.env.VIMRUNTIME,
    vim.fn.fnamemodify(vim.v.progpath, ":p:h:h") .. "/lib/nvim",
  }
  for _, spec in ipairs(specs) do
    if spec.event == "VeryLazy" then
      vim.api.nvim_create_autocmd("UIEnter", {
        callback = vim.schedule_wrap(function()
          load(spec)
        end),
      })
    else
      load(spec)
    end
  end
end

return M
