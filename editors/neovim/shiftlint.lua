-- shiftlint for Neovim 0.7 and later. Copy this file to ~/.config/nvim/plugin/.

local config = {
  name = 'shiftlint',
  cmd = { 'shiftlint', 'lsp' },
  filetypes = { 'c', 'cpp', 'rust' },
  root_markers = { 'shiftlint.toml', '.git' },
  -- For example: { select = { 'all' }, targets = { 'aarch64-linux-gnu' } }
  init_options = vim.empty_dict(),
}

if vim.lsp.enable then
  vim.lsp.config('shiftlint', config)
  vim.lsp.enable('shiftlint')
  return
end

-- Before 0.11, one server for the working folder is started by hand.
local client_id
config.root_dir = vim.fn.getcwd()
vim.api.nvim_create_autocmd('FileType', {
  pattern = config.filetypes,
  callback = function(event)
    if not (client_id and vim.lsp.get_client_by_id(client_id)) then
      client_id = vim.lsp.start_client(config)
    end
    if client_id then
      vim.lsp.buf_attach_client(event.buf, client_id)
    end
  end,
})
