-- Runs before the user's configuration, and reports whether that went on to load the plugin.

-- The plugin connects through this function. A check must leave the user's hub alone.
require("vim.lsp.rpc").start = function()
  return { request = function() end, notify = function() end, terminate = function() end }
end

local function report()
  local facts = { supported = vim.fn.has("nvim-0.11") == 1, lazy = package.loaded.lazy ~= nil }
  local settings = package.loaded["tephra.settings"]
  if settings and vim.fn.exists(":Tephra") == 2 then
    local source = debug.getinfo(settings.update, "S").source:sub(2)
    facts.folder = vim.fn.fnamemodify(source, ":p:h:h:h")
    local program = settings.command_line("lsp")[1]
    facts.missing_program = vim.fn.executable(program) == 0 and program or nil
  end
  vim.fn.writefile({ vim.json.encode(facts) }, vim.env.TEPHRA_REPORT)
  vim.cmd("qall!")
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = vim.schedule_wrap(function()
    -- Plugin managers put off loading until there is a screen, and then for one more turn.
    vim.cmd("silent! doautocmd <nomodeline> UIEnter")
    vim.defer_fn(report, 50)
  end),
})
