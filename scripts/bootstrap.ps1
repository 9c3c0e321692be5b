# Usage: powershell -ExecutionPolicy Bypass -File scripts\bootstrap.ps1 [COMMAND...]
# Makes .venv with the pinned dependencies if needed, then runs the command there. PYTHON chooses the interpreter.
# There is no param() block, so that the command's own options pass through untouched.

# Under 'Stop', Windows PowerShell takes any line on a program's stderr for a failure.
$ErrorActionPreference = 'Continue'
$root = Split-Path -Parent $PSScriptRoot
$venv = Join-Path $root '.venv'

function Find-Program($name) {
    $literal = [WildcardPattern]::Escape($name)
    Get-Command -Name $literal -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
}

$candidates = if ($env:PYTHON) { @($env:PYTHON) } else { @('py', 'python', 'python3') }
$python = $null
foreach ($candidate in $candidates) {
    $program = Find-Program $candidate
    if (-not $program) { continue }
    # This also passes over the Microsoft Store's placeholder for python.exe.
    & $program.Path -c 'import sys; sys.exit(sys.version_info < (3, 11))' *> $null
    if ($LASTEXITCODE -eq 0) { $python = $program.Path; break }
}
if (-not $python) {
    $tried = $candidates -join ' '
    [Console]::Error.WriteLine("bootstrap: Python 3.11 or newer is needed. Install it, or set PYTHON to its path. Tried: $tried")
    exit 1
}

& $python (Join-Path $PSScriptRoot 'make_venv.py')
if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }
if ($args.Count -eq 0) { exit 0 }

$bin = Join-Path $venv 'Scripts'
if (-not (Test-Path -LiteralPath $bin)) { $bin = Join-Path $venv 'bin' }

# A script shares its caller's environment, so it is put back afterwards.
$oldPath, $oldVenv = $env:PATH, $env:VIRTUAL_ENV
try {
    $env:PATH = $bin + [IO.Path]::PathSeparator + $env:PATH
    $env:VIRTUAL_ENV = $venv
    $program = Find-Program $args[0]
    if (-not $program) {
        [Console]::Error.WriteLine("bootstrap: $($args[0]): command not found")
        exit 127
    }
    $rest = @($args | Select-Object -Skip 1)
    & $program.Path @rest
    exit $LASTEXITCODE
} finally {
    $env:PATH, $env:VIRTUAL_ENV = $oldPath, $oldVenv
}
