<?xml version="1.0" encoding="UTF-8"?>
<prime_index version="1.0" total="5" total_tokens="388" atomc_format="1" tokenizer="o200k_base" summary_aim="30" summary_ceiling="50" core_aim="135" core_ceiling="180" full_aim="380">
  <cluster name="beds" density="0.67">
    <atom id="@beds/passage-beds-ferns-5505da" kind="passage" tokens="99">
      Summary about a9d141ce.
    </atom>
    <atom id="@beds/passage-beds-roses-2dc4e9" kind="passage" tokens="94">
      Summary about d9ca81e8.
    </atom>
    <atom id="@beds/section-beds" kind="section" tokens="105">
      Summary about 343c0014.
      <edge type="includes" target="@beds/passage-beds-ferns-5505da"/>
      <edge type="includes" target="@beds/passage-beds-roses-2dc4e9"/>
    </atom>
  </cluster>
  <cluster name="gates" density="2.00">
    <atom id="@shed/oil" kind="chore" tokens="61">
      Oil the hinges.
      <edge type="blocks" target="@shed/can"/>
      <edge type="requires" target="@shed/can"/>
    </atom>
  </cluster>
  <cluster name="general" density="0.00">
    <atom id="@shed/can" kind="term" tokens="29">
      A tin with a long spout.
    </atom>
  </cluster>
  <deprecated_atoms count="1">
    <atom id="@shed/wax" deprecated_at="2026-01-02" superseded_by="@shed/oil"/>
  </deprecated_atoms>
</prime_index>
