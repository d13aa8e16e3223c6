; Inno Setup's recipe; packaging/bundle/build.py runs it. Untested.

[Setup]
AppId=Spacekeeper
AppName=Spacekeeper
AppVersion={#Version}
DefaultDirName={autopf}\Spacekeeper
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesInstallIn64BitMode=x64compatible
SourceDir=..\..
OutputDir=dist
OutputBaseFilename=Spacekeeper-{#Version}-setup

[InstallDelete]
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "dist\spacekeeper\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Spacekeeper"; Filename: "{app}\spacekeeper-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\Directory\shell\Spacekeeper"; ValueType: string; ValueData: "Open with Spacekeeper"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Directory\shell\Spacekeeper\command"; ValueType: string; ValueData: """{app}\spacekeeper-window.exe"" ""%1"""
