# The 158 classes that the TestHumanizer paper calls SF110 and that its authors' published files name; it counts 203.
# All belong to the DynaMOSA study's benchmark, and 85 to SF110 itself.
name: SF110
subjects:
  - { sf110: 1_tullibee, classes: [com.ib.client.ComboLeg, com.ib.client.ExecutionFilter] }
  - { sf110: 2_a4j, classes: [net.kencochrane.a4j.DAO.Product] }
  - { sf110: 4_rif, classes: [com.densebrain.rif.server.transport.WebServiceDescriptor] }
  - { sf110: 7_sfmis, classes: [com.hf.sfm.crypt.Base64] }
  - { sf110: 8_gfarcegestionfa, classes: [fr.unice.gfarce.dao.OracleIdentiteDao, fr.unice.gfarce.interGraph.ModifTableStockage] }
  - { sf110: 11_imsmart, classes: [com.imsmart.servlet.HTMLFilter] }
  - { sf110: 12_dsachat, classes: [dsachat.client.gui.InternalChatFrame, dsachat.server.Handler] }
  - { sf110: 15_beanbin, classes: [net.sourceforge.beanbin.reflect.ReflectionSearch] }
  - { sf110: 17_inspirento, classes: [com.allenstudio.ir.ui.MainMenu, com.allenstudio.ir.util.XmlElement] }
  - { sf110: 21_geo-google, classes: [geo.google.datamodel.GeoStatusCode, geo.google.mapping.AddressToUsAddressFunctor] }
  - { sf110: 24_saxpath, classes: [com.werken.saxpath.XPathLexer] }
  - { sf110: 29_apbsmem, classes: [jahuwaldt.plot.PlotAxis] }
  - { sf110: 31_xisemele, classes: [net.sf.xisemele.impl.OperationsHelperImpl] }
  - { sf110: 33_javaviewcontrol, classes: [com.pmdesigns.jvc.tools.TokenMgrError] }
  - { sf110: 35_corina, classes: [corina.formats.TucsonSimple] }
  - { sf110: 36_schemaspy, classes: [net.sourceforge.schemaspy.model.xml.TableMeta] }
  - { sf110: 39_diffi, classes: [de.beiri22.stringincrementor.StringIncrementor, de.beiri22.stringincrementor.helper.IndexedString] }
  - { sf110: 40_glengineer, classes: [glengineer.agents.GroupAgent, glengineer.blocks.Block] }
  - { sf110: 41_follow, classes: [ghm.follow.gui.TabbedPane, ghm.follow.search.SearchableTextPane] }
  - { sf110: 43_lilith, classes: [de.huxhorn.lilith.data.access.AccessEvent] }
  - { sf110: 45_lotus, classes: [lotus.core.Game, lotus.core.phases.Phase] }
  - { sf110: 47_dvd-homevideo, classes: [Capture, Convert, Menu] }
  - { sf110: 51_jiprof, classes: [com.mentorgen.tools.profile.runtime.Profile, org.objectweb.asm.jip.commons.LocalVariablesSorter] }
  - { sf110: 52_lagoon, classes: [nu.staldal.lagoon.LagoonCLI, nu.staldal.lagoon.LagoonGUI] }
  - { sf110: 55_lavalamp, classes: [net.sf.lavalamp.device.TimeOfDay] }
  - { sf110: 60_sugar, classes: [net.sf.sugar.fspath.FSPathResult, net.sf.sugar.fspath.cli.FSPathExplorer] }
  - sf110: 61_noen
    classes:
      - fi.vtt.noen.mfw.bundle.probe.shared.ProbeInformation
      - fi.vtt.noen.testgen.observations.formatter.DaikonFormatter
  - { sf110: 63_objectexplorer, classes: [de.paragon.explorer.model.AttributeModelComparator] }
  - { sf110: 64_jtailgui, classes: [fr.pingtimeout.jtail.gui.action.IndexFileAction, fr.pingtimeout.jtail.gui.view.JTailPanel] }
  - { sf110: 69_lhamacaw, classes: [macaw.presentationLayer.MacawWorkBench, macaw.util.DisplayableListPanel] }
  - { sf110: 73_fim1, classes: [osa.ora.server.admin.ui.UpdateUserPanel, osa.ora.server.client.ui.utils.FontChooserDialog] }
  - { sf110: 74_fixsuite, classes: [org.fixsuite.message.Library, org.fixsuite.message.view.TreeView] }
  - { sf110: 77_io-project, classes: [ioproject.server.network.ClientGroup] }
  - { sf110: 78_caloriecount, classes: [com.lts.event.SimpleKeyListenerHelper, com.lts.swing.combobox.SimpleComboBox] }
  - { sf110: 79_twfbplayer, classes: [de.outstare.fortbattleplayer.model.impl.SimpleSector] }
  - { sf110: 80_wheelwebtool, classes: [wheel.util.DynamicSelectModel] }
  - { sf110: 82_ipcalculator, classes: [ipac.BinaryCalculate, ipac.WhoIS] }
  - { sf110: 83_xbus, classes: [net.sf.xbus.base.core.MessageHandler, net.sf.xbus.base.core.reflection.XBUSClassLoader] }
  - { sf110: 84_ifx-framework, classes: [org.sourceforge.ifx.basetypes.IFXObject] }
  - { sf110: 85_shop, classes: [umd.cs.shop.JSJshop, umd.cs.shop.JSPredicateForm, umd.cs.shop.JSState, umd.cs.shop.JSTerm] }
  - { sf110: 86_at-robots2-j, classes: [net.virtualinfinity.atrobots.gui.renderers.RobotRenderer] }
  - { sf110: 87_jaw-br, classes: [jaw.entrada.Abrir, jaw.entrada.Salvar] }
  - { sf110: 88_jopenchart, classes: [de.progra.charting.CoordSystemUtilities, de.progra.charting.DefaultChart] }
  - { sf110: 89_jiggler, classes: [jigl.image.ops.ConnectedComponents, jigl.image.ops.Shift] }
  - { sf110: 90_dcparseargs, classes: [de.devcity.parseargs.ArgsParser] }
  - { sf110: 91_classviewer, classes: [com.jstevh.viewer.ClassInfo, com.jstevh.viewer.SAXDirParser] }
  - sf110: 92_jcvi-javacommon
    classes:
      - org.jcvi.jillion.assembly.ca.frg.Distance
      - org.jcvi.jillion.assembly.consed.phd.DefaultPhdReadTag
  - { sf110: 94_jclo, classes: [edu.mscd.cs.jclo.JCLO] }
  - { sf110: 95_celwars2009, classes: [MP3] }
  - { sf110: 98_trans-locator, classes: [Joshua.FoxHunt.FoxHuntFrame, Joshua.FoxHunt.HuntDisplay] }
  - { sf110: 100_jgaap, classes: [jgaapGUI] }
  - { sf110: 105_freemind, classes: [freemind.extensions.ExportHook] }
  - { sf110: 107_weka, classes: [weka.classifiers.bayes.net.search.ci.ICSSearchAlgorithm, weka.core.Memory] }

  - dataset: testhumanizer-sf110-maven.yaml

  # Ten that Maven cannot supply. They run if `sf110.folders` names a copy of the benchmark.
  # No coordinates are known for javaml 0.1.5.
  - sf110: javaml
    classes:
      - net.sf.javaml.core.AbstractInstance
      - net.sf.javaml.core.Complex
      - net.sf.javaml.core.DefaultDataset
      - net.sf.javaml.core.DenseInstance
      - net.sf.javaml.core.Fold
      - net.sf.javaml.core.SparseInstance
      - net.sf.javaml.tools.data.ARFFHandler
  # The benchmark's Closure Compiler jar has no version.
  - { sf110: compiler, classes: [com.google.javascript.jscomp.ExploitAssigns, com.google.javascript.jscomp.ScopedAliases] }
  # The benchmark's jsci-core jar has no version.
  - { sf110: jsci, classes: [JSci.maths.symbolic.SimpleCharStream] }
