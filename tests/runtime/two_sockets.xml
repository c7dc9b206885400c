<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" allowed_cpuset="0xff" nodeset="0x3" complete_nodeset="0x3" allowed_nodeset="0x3" gp_index="1">
    <object type="Package" os_index="0" cpuset="0x55" complete_cpuset="0x55" nodeset="0x1" complete_nodeset="0x1" gp_index="2">
      <object type="NUMANode" os_index="0" cpuset="0x55" complete_cpuset="0x55" nodeset="0x1" complete_nodeset="0x1" gp_index="3" local_memory="17179869184"/>
      <object type="Core" os_index="0" cpuset="0x11" complete_cpuset="0x11" nodeset="0x1" complete_nodeset="0x1" gp_index="4">
        <object type="PU" os_index="0" cpuset="0x01" complete_cpuset="0x01" nodeset="0x1" complete_nodeset="0x1" gp_index="5"/>
        <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x1" complete_nodeset="0x1" gp_index="6"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x44" complete_cpuset="0x44" nodeset="0x1" complete_nodeset="0x1" gp_index="7">
        <object type="PU" os_index="2" cpuset="0x04" complete_cpuset="0x04" nodeset="0x1" complete_nodeset="0x1" gp_index="8"/>
        <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x1" complete_nodeset="0x1" gp_index="9"/>
      </object>
      <object type="Bridge" gp_index="10" bridge_type="0-1" depth="0" bridge_pci="0000:[00-02]">
        <object type="Bridge" gp_index="11" bridge_type="1-1" depth="1" bridge_pci="0000:[02-02]" pci_busid="0000:00:01.0" pci_type="0604 [1022:14ab] [0000:0000] 01" pci_link_speed="31.5">
          <object type="PCIDev" gp_index="12" pci_busid="0000:02:00.0" pci_type="0302 [10de:2330] [10de:16c1] a1" pci_link_speed="31.5"/>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xaa" complete_cpuset="0xaa" nodeset="0x2" complete_nodeset="0x2" gp_index="13">
      <object type="NUMANode" os_index="1" cpuset="0xaa" complete_cpuset="0xaa" nodeset="0x2" complete_nodeset="0x2" gp_index="14" local_memory="17179869184"/>
      <object type="Core" os_index="0" cpuset="0x22" complete_cpuset="0x22" nodeset="0x2" complete_nodeset="0x2" gp_index="15">
        <object type="PU" os_index="1" cpuset="0x02" complete_cpuset="0x02" nodeset="0x2" complete_nodeset="0x2" gp_index="16"/>
        <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x2" complete_nodeset="0x2" gp_index="17"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x88" complete_cpuset="0x88" nodeset="0x2" complete_nodeset="0x2" gp_index="18">
        <object type="PU" os_index="3" cpuset="0x08" complete_cpuset="0x08" nodeset="0x2" complete_nodeset="0x2" gp_index="19"/>
        <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x2" complete_nodeset="0x2" gp_index="20"/>
      </object>
      <object type="Bridge" gp_index="21" bridge_type="0-1" depth="0" bridge_pci="0000:[80-83]">
        <object type="Bridge" gp_index="22" bridge_type="1-1" depth="1" bridge_pci="0000:[83-83]" pci_busid="0000:80:01.0" pci_type="0604 [1022:14ab] [0000:0000] 01" pci_link_speed="31.5">
          <object type="PCIDev" gp_index="23" pci_busid="0000:83:00.0" pci_type="0302 [10de:2330] [10de:16c1] a1" pci_link_speed="31.5"/>
        </object>
      </object>
    </object>
  </object>
</topology>
