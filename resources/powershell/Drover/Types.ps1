# The types, tables, methods and deferred properties of the objects that cmdlets emit.

$typeNamespace = 'Microsoft.ComputeCluster.CCPPSH'
$tableViews = New-Object System.Collections.ArrayList
# For each object, the deferred properties that have been fetched.
$fetchedValues = New-Object 'System.Runtime.CompilerServices.ConditionalWeakTable[object, hashtable]'
# For each type, the enums of its properties and the names of those that are read-only.
$enumsOfType = @{}
$readOnlyOfType = @{}

# A change to a snapshot would never reach the cluster, so it is an error to make one.
function Protect-DroverObject($Object, [string] $Type) {
    $properties = $Object.PSObject.Properties
    # Sub-tasks have no settings of their own to change, and a list may have a million.
    if ($properties['SubTaskId'] -and $Object.SubTaskId) { return }
    foreach ($name in $readOnlyOfType[$Type]) {
        $property = $properties[$name]
        if ($property -isnot [psnoteproperty]) { continue }
        $properties.Add([psvariableproperty]::new([psvariable]::new($name, $property.Value, 'ReadOnly')), $true)
    }
}

function ConvertTo-DroverObject($Result) {
    $typeName, $enums = "$typeNamespace.$($Result.Type)", $enumsOfType[$Result.Type]
    foreach ($object in $Result.Objects) {
        foreach ($name in $enums.Keys) {
            $property = $object.PSObject.Properties[$name]
            if ($property) { $property.Value = [enum]::Parse($enums[$name], $property.Value) }
        }
        Protect-DroverObject $object $Result.Type
        $object.PSTypeNames.Insert(0, $typeName)
        $object
    }
}

# Keeps the values of what the method emits.
function Invoke-DroverMethod($Object, [string] $Type, [string] $Name, [object[]] $Values) {
    $method = @{ type = $Type; name = $Name; self = ConvertTo-DroverValue $Object; values = ConvertTo-DroverValue @($Values) }
    $fetched = $fetchedValues.GetOrCreateValue($Object)
    foreach ($result in (Send-DroverRequest @{ method = $method }).Results) {
        if ($result.PSObject.Properties['Error']) { throw $result.Error }
        if (-not $result.PSObject.Properties['Objects']) { continue }
        foreach ($property in @(ConvertTo-DroverObject $result)[0].PSObject.Properties.Match('*', 'NoteProperty')) { $fetched[$property.Name] = $property.Value }
    }
}

function Update-DroverObject($Object, [string] $Type, [string] $Name, [object[]] $Values) {
    $fetched = $fetchedValues.GetOrCreateValue($Object)
    $fetched.Clear()
    Invoke-DroverMethod $Object $Type $Name $Values
    foreach ($property in $Object.PSObject.Properties.Match('*', 'NoteProperty')) {
        if (-not $fetched.ContainsKey($property.Name)) { continue }
        $Object.PSObject.Properties.Add([psnoteproperty]::new($property.Name, $fetched[$property.Name]), $true)
    }
    Protect-DroverObject $Object $Type
}

function Read-DroverProperty($Object, [string] $Type, [string] $Method, [string] $Name) {
    $fetched = $fetchedValues.GetOrCreateValue($Object)
    if (-not $fetched.ContainsKey($Name)) {
        # PowerShell turns whatever a property throws into $null, so the failure has to be shown from here.
        try { Invoke-DroverMethod $Object $Type $Method @() }
        catch { $Host.UI.WriteErrorLine("$Name could not be read: $_"); throw }
    }
    , $fetched[$Name]
}

# Type data runs its script blocks outside the module, so they find their way back in by this key.
$moduleKey = [guid]::NewGuid().ToString()
[AppDomain]::CurrentDomain.SetData($moduleKey, $ExecutionContext.SessionState.Module)

function New-MemberBody([string] $Call) {
    [scriptblock]::Create("& ([AppDomain]::CurrentDomain.GetData('$moduleKey')) { param(`$Self, `$Values) $Call } `$this `$args")
}

# Add-Type would start a compiler at each import, and PowerShell's own enums have no namespace.
function Register-DroverEnum([string] $Name, $Values, [bool] $IsFlags) {
    if ($Name -as [type]) { return $Name -as [type] }
    $assembly = [System.Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly([System.Reflection.AssemblyName]::new("Drover.$Name"), 'Run')
    $builder = $assembly.DefineDynamicModule('Enums').DefineEnum($Name, 'Public', [int])
    foreach ($key in $Values.Keys) { $null = $builder.DefineLiteral($key, $Values[$key]) }
    if ($IsFlags) {
        $flags = [FlagsAttribute].GetConstructor([type]::EmptyTypes)
        $builder.SetCustomAttribute([System.Reflection.Emit.CustomAttributeBuilder]::new($flags, @()))
    }
    $builder.CreateTypeInfo().AsType()
}

function Register-DroverType([string] $Type, $Columns, [string[]] $Methods, $Deferred, $Enums, [string[]] $ReadOnly) {
    $enumsOfType[$Type] = $Enums
    $readOnlyOfType[$Type] = $ReadOnly
    # Scripts declare parameters with HPC Pack's classes, so their names must stand for a type that takes these objects.
    [psobject].Assembly.GetType('System.Management.Automation.TypeAccelerators')::Add("$typeNamespace.$Type", [psobject])

    $data = New-Object System.Management.Automation.Runspaces.TypeData "$typeNamespace.$Type"
    foreach ($name in $Methods) {
        $body = New-MemberBody "Update-DroverObject `$Self $Type $name `$Values"
        $data.Members.Add($name, [System.Management.Automation.Runspaces.ScriptMethodData]::new($name, $body))
    }
    foreach ($name in $Deferred.Keys) {
        $body = New-MemberBody "Read-DroverProperty `$Self $Type $($Deferred[$name]) $name"
        $data.Members.Add($name, [System.Management.Automation.Runspaces.ScriptPropertyData]::new($name, $body))
    }
    if ($data.Members.Count) { Update-TypeData -TypeData $data -Force -WhatIf:$false -Confirm:$false }

    $table = [System.Management.Automation.TableControl]::Create()
    foreach ($name in $Columns.Keys) { $table = $table.AddHeader('Left', $Columns[$name], $name) }
    $row = $table.StartRowDefinition()
    foreach ($name in $Columns.Keys) { $row = $row.AddPropertyColumn($name) }
    $view = [System.Management.Automation.FormatViewDefinition]::new($Type, $row.EndRowDefinition().EndTable())
    $definition = [System.Management.Automation.ExtendedTypeDefinition]::new("$typeNamespace.$Type")
    $definition.FormatViewDefinition.Add($view)
    $null = $tableViews.Add($definition)
}

# Update-FormatData takes only files, but it also loads what the session's initial state lists.
function Import-DroverTable {
    $formats = [runspace]::DefaultRunspace.InitialSessionState.Formats
    foreach ($view in $tableViews) { $formats.Add([System.Management.Automation.Runspaces.SessionStateFormatEntry]::new($view)) }
    Update-FormatData -WhatIf:$false -Confirm:$false
}
