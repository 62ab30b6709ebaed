-- Tells the hub when Neovim is suspended, as by Ctrl-Z, and when it resumes.

local hub = require("tephra.hub")
local sync = require("tephra.sync")

local M = {}

local suspended = false

---For a hub that may not have heard.
function M.report()
  if suspended then
    hub.notify("tephra/suspended", { suspended = true })
  end
end

function M.watch()
  vim.api.nvim_create_autocmd({ "VimSuspend", "VimResume" }, {
    group = vim.api.nvim_create_augroup("tephra.suspension", {}),
    callback = function(event)
      suspended = event.event == "VimSuspend"
      -- The hub will write beneath any buffer that it takes for clean.
      sync.update_all()
      hub.notify("tephra/suspended", { suspended = suspended })
    end,
  })
end

return M
