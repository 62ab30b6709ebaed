-- Starts `tephra lsp`, keeps it running, and routes what it says.

local activity = require("tephra.activity")
local changes = require("tephra.changes")
local disk = require("tephra.disk")
local edit = require("tephra.edit")
local follow = require("tephra.follow")
local hub = require("tephra.hub")
local marks = require("tephra.marks")
local notice = require("tephra.notice")
local questions = require("tephra.questions")
local settings = require("tephra.settings")
local status = require("tephra.status")
local suspension = require("tephra.suspension")
local sync = require("tephra.sync")
local verdicts = require("tephra.verdicts")
local warnings = require("tephra.warnings")

local M = {}

-- Milliseconds before each attempt to reconnect. A connection that lasts starts the list afresh.
local RETRY_DELAYS = { 100, 1000, 5000 }
local LASTING = 10000

local started = false
local retries = 0
---@type integer?
local ready_at
---@type lsp.WorkspaceFolder
local folder

---@return lsp.WorkspaceFolder
local function current_folder()
  local cwd = vim.fn.getcwd(-1, -1)
  local path = vim.fs.root(cwd, ".git") or cwd
  return { uri = vim.uri_from_fname(path), name = path }
end

local function update_folder()
  local old = folder
  folder = current_folder()
  if old and folder.uri ~= old.uri then
    local event = { added = { folder }, removed = { old } }
    hub.notify("workspace/didChangeWorkspaceFolders", { event = event })
  end
end

local function send_settings()
  hub.notify("workspace/didChangeConfiguration", { settings = { tephra = settings.for_hub() } })
end

local function introduction()
  folder = current_folder()
  return {
    processId = vim.uv.os_getpid(),
    clientInfo = { name = "Neovim", version = tostring(vim.version()) },
    rootUri = folder.uri,
    workspaceFolders = { folder },
    initializationOptions = vim.tbl_extend("error", settings.for_hub(), { plugin = 1 }),
    capabilities = {
      general = { positionEncodings = { "utf-8" } },
      window = { showDocument = { support = true } },
      workspace = {
        applyEdit = true,
        workspaceEdit = { documentChanges = true, resourceOperations = { "rename" } },
        fileOperations = { didRename = true },
        workspaceFolders = true,
      },
    },
  }
end

local function forget_hub()
  marks.clear_all()
  warnings.update({})
  questions.forget()
  changes.forget()
  verdicts.forget()
end

local function forget_connection()
  ready_at = nil
  sync.stop()
  forget_hub()
  status.update({ agents = {}, paused = status.paused })
end

---@type tephra.Listener
local listener = {
  requests = {
    ["workspace/applyEdit"] = edit.apply,
    ["window/showDocument"] = follow.reveal,
    ["window/showMessageRequest"] = questions.offer,
    ["tephra/prepare"] = disk.prepare,
    ["tephra/save"] = disk.save,
    ["tephra/review"] = questions.review,
  },
  notifications = {
    ["window/showMessage"] = notice.from_hub,
    ["tephra/activity"] = function()
      activity.refresh()
      changes.refresh()
    end,
    ["tephra/marks"] = marks.show,
    ["tephra/reload"] = disk.reload,
    ["tephra/resend"] = sync.resend,
    ["tephra/reset"] = function()
      forget_hub()
      suspension.report()
    end,
    ["tephra/reviewEnded"] = questions.review_ended,
    ["tephra/status"] = function(params)
      status.update(params)
      warnings.update(params.warnings or {})
    end,
  },
  on_ready = function()
    ready_at = vim.uv.now()
    sync.start()
    -- Either may have changed while the hub was starting.
    update_folder()
    send_settings()
    suspension.report()
    if status.paused then
      hub.command("tephra.pause", {})
    end
  end,
  on_exit = function(code)
    retries = (ready_at and vim.uv.now() - ready_at > LASTING) and 1 or retries + 1
    forget_connection()
    if RETRY_DELAYS[retries] then
      vim.defer_fn(M.connect, RETRY_DELAYS[retries])
    else
      local command = table.concat(settings.command_line("lsp"), " ")
      local advice = "See :checkhealth tephra, then run :Tephra restart."
      notice.warn(("`%s` keeps ending (exit code %d). %s"):format(command, code, advice))
    end
  end,
}

function M.connect()
  if hub.state() ~= "disconnected" or vim.v.exiting ~= vim.NIL then
    return
  end
  local command_line = settings.command_line("lsp")
  if vim.fn.executable(command_line[1]) == 1 then
    hub.connect(command_line, introduction(), listener)
  else
    notice.warn(
      ("`%s` was not found. Put Tephra on PATH, or name it with "):format(command_line[1])
        .. 'require("tephra").setup({ command = "/path/to/tephra" }). Then run :Tephra restart.'
    )
  end
end

function M.start()
  started = true
  local group = vim.api.nvim_create_augroup("tephra.session", {})
  vim.api.nvim_create_autocmd("DirChanged", { group = group, callback = update_folder })
  vim.api.nvim_create_autocmd("VimLeavePre", { group = group, callback = hub.disconnect })
  suspension.watch()
  M.connect()
end

function M.restart()
  retries = 0
  hub.disconnect()
  forget_connection()
  M.connect()
end

---@param given tephra.Settings
function M.configure(given)
  local command = settings.current.command
  settings.update(given)
  if started and not vim.deep_equal(command, settings.current.command) then
    M.restart()
  else
    send_settings()
  end
end

return M
