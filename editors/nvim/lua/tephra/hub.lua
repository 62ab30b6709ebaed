-- The connection to `tephra lsp`.
--
-- It is bare JSON-RPC, not a `vim.lsp` client. So it fires no LspAttach, takes no part in other
-- servers' requests, and leaves this plugin to say exactly what each buffer holds.

local notice = require("tephra.notice")

local M = {}

---@class tephra.Link
---@field rpc vim.lsp.rpc.PublicClient
---@field ready boolean Whether the hub has answered `initialize`.

---@type tephra.Link?
local link

---@class tephra.Listener
---@field requests table<string, fun(params: any): any> Each runs in a coroutine of its own.
---@field notifications table<string, fun(params: any)>
---@field on_ready fun()
---@field on_exit fun(code: integer)

---@param command_line string[]
---@param initialize table
---@param listener tephra.Listener
function M.connect(command_line, initialize, listener)
  local this = { ready = false }
  this.rpc = vim.lsp.rpc.start(command_line, {
    server_request = function(method, params)
      local handler = link == this and listener.requests[method]
      if not handler then
        return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.MethodNotFound)
      end
      return handler(params)
    end,
    notification = function(method, params)
      if link == this and listener.notifications[method] then
        listener.notifications[method](params)
      end
    end,
    on_error = function(_, problem)
      notice.warn(("Internal error: %s"):format(problem))
    end,
    on_exit = vim.schedule_wrap(function(code)
      if link == this then
        link = nil
        listener.on_exit(code)
      end
    end),
  })
  link = this
  this.rpc.request("initialize", initialize, function(failure)
    if failure then
      this.rpc.terminate()
    elseif link == this then
      this.ready = true
      M.notify("initialized", vim.empty_dict())
      listener.on_ready()
    end
  end)
end

function M.disconnect()
  if link then
    link.rpc.terminate()
    link = nil
  end
end

---@return "connected"|"connecting"|"disconnected"
function M.state()
  return link and (link.ready and "connected" or "connecting") or "disconnected"
end

---@param method string
---@param params table
function M.notify(method, params)
  if link and link.ready then
    link.rpc.notify(method, params)
  end
end

---@param name string
---@param arguments any[]
---@param on_result fun(result: any)
local function execute(name, arguments, on_result)
  local function fail(message)
    notice.warn(message)
    on_result({ error = { message = message } })
  end
  if not (link and link.ready) then
    return vim.schedule_wrap(fail)("Not connected. See :checkhealth tephra.")
  end
  local params = { command = name, arguments = arguments }
  link.rpc.request("workspace/executeCommand", params, function(failure, result)
    if failure then
      fail(failure.message)
    else
      on_result(result)
    end
  end)
end

---Run one of the hub's commands. If the hub refuses, it tells the user why.
---@param name string
---@param arguments any[]
---@param on_success? fun(result: any)
function M.command(name, arguments, on_success)
  execute(name, arguments, function(result)
    if on_success and not result.error then
      on_success(result)
    end
  end)
end

---Like `command`, for a coroutine.
---@param name string
---@param arguments any[]
---@return any result With `error` if the command failed.
function M.await(name, arguments)
  local waiting = coroutine.running()
  execute(name, arguments, function(result)
    assert(coroutine.resume(waiting, result))
  end)
  return coroutine.yield()
end

return M
