<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is Spotless's job and bug patterns are Error Prone's; these are the rules that neither has. -->
<module name="Checker">
  <module name="FileLength"><property name="max" value="400"/></module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="ConstantName"/>
    <module name="CyclomaticComplexity">
      <property name="max" value="14"/>
      <property name="switchBlockAsSingleDecisionPoint" value="true"/>
    </module>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FinalClass"/>
    <module name="IllegalImport"><property name="illegalPkgs" value="sun, org.testcontainers.shaded"/></module>
    <module name="MemberName"/>
    <module name="MethodLength"><property name="max" value="70"/></module>
    <module name="MethodName"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="PackageName"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="TypeName"/>
    <module name="UnusedLocalVariable"/>
  </module>
</module>
