// Keeps the machine from sleeping when it is idle, by the system's own means.

/** ES_CONTINUOUS | ES_SYSTEM_REQUIRED, which lasts as long as the thread. */
const POWERSHELL_SCRIPT = `
$power = Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32")] public static extern uint SetThreadExecutionState(uint flags);'
if ($power::SetThreadExecutionState(2147483649) -eq 0) { exit 1 }
[Console]::In.ReadToEnd()`;

/** Each keeps the machine awake until its stdin closes, so none outlives its parent. The best comes first. */
export function stayAwakeCommands(platform = process.platform): string[][] {
  if (platform === 'darwin') return [['/usr/bin/caffeinate', '-i', '/bin/cat']];
  if (platform === 'win32') {
    const encoded = Buffer.from(POWERSHELL_SCRIPT, 'utf16le').toString('base64');
    return [['powershell.exe', '-NoProfile', '-NonInteractive', '-EncodedCommand', encoded]];
  }
  // Some desktops heed only a lock on sleep, which logind grants only to a local user.
  const reason = ['--who=Belay', '--why=A Claude session is working'];
  return ['idle:sleep', 'idle'].map((what) => ['systemd-inhibit', `--what=${what}`, ...reason, 'cat']);
}
