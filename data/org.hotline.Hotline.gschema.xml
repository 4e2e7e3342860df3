<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="hotline">
  <schema id="org.hotline.Hotline" path="/org/hotline/Hotline/">
    <key name="window-width" type="i">
      <default>1360</default>
      <summary>Window width</summary>
    </key>
    <key name="window-height" type="i">
      <default>820</default>
      <summary>Window height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="show-timeline" type="b">
      <default>true</default>
      <summary>Whether the timeline is shown</summary>
    </key>
    <key name="annotation-mode" type="s">
      <choices>
        <choice value="source"/>
        <choice value="both"/>
        <choice value="assembly"/>
      </choices>
      <default>'source'</default>
      <summary>Whether the annotation shows source, assembly or both</summary>
    </key>
    <key name="annotation-line-numbers" type="b">
      <default>true</default>
      <summary>Whether the annotation shows line numbers</summary>
    </key>
    <key name="command" type="s">
      <default>''</default>
      <summary>The last command that was run</summary>
    </key>
    <key name="working-folder" type="s">
      <default>''</default>
      <summary>The last command’s working folder</summary>
    </key>
    <key name="environment" type="s">
      <default>''</default>
      <summary>The last command’s extra environment variables</summary>
    </key>
    <key name="setup" type="s">
      <default>''</default>
      <summary>What to measure, as perf’s flags</summary>
    </key>
    <key name="count-only" type="b">
      <default>false</default>
      <summary>Whether to count events in place of profiling</summary>
    </key>
    <key name="interval" type="d">
      <range min="0.1" max="60"/>
      <default>1</default>
      <summary>Seconds between refreshes of a live profile</summary>
    </key>
  </schema>
</schemalist>
